"""Runs a command's work on each sequence, and shows the progress and the errors."""

from collections.abc import Iterable
from pathlib import Path

from irst_ros.cli import common
from irst_ros.errors import InputError
from irst_ros.evaluation.parallel import Output, Work, attempt, attempt_all
from irst_ros.settings import Settings


def run_batch(
    work: Work[Output], settings: Settings, found: dict[str, Path], jobs: int, ray: str
) -> tuple[dict[str, Output], dict[str, str]]:
    """The outputs and the error messages, by sequence name."""
    outputs: Iterable[Output | InputError]
    if ray or (jobs != 1 and len(found) > 1):
        outputs = attempt_all(work, settings, list(found.values()), jobs, ray)
        outputs = common.with_progress(outputs, len(found), "sequences")
    else:
        outputs = (
            attempt(work, settings, p, common.progress_hook(name)) for name, p in found.items()
        )
    done, errors = {}, {}
    for name, output in zip(found, outputs, strict=True):
        if isinstance(output, InputError):
            errors[name] = str(output)
            common.messages.print(f"error: {output}")
        else:
            done[name] = output
    return done, errors
