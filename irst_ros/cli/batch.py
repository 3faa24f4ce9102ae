"""Runs a command's work on each sequence, and shows the progress and the errors."""

from collections.abc import Iterable
from pathlib import Path

from irst_ros.cli import common
from irst_ros.errors import InputError
from irst_ros.evaluation.parallel import Answer, Work, attempt, attempt_all
from irst_ros.settings import Settings


def work_through(
    work: Work[Answer], settings: Settings, found: dict[str, Path], jobs: int, ray: str
) -> tuple[dict[str, Answer], dict[str, str]]:
    """The answers and the errors, by the sequences' names."""
    answers: Iterable[Answer | InputError]
    if ray or (jobs != 1 and len(found) > 1):
        answers = attempt_all(work, settings, list(found.values()), jobs, ray)
        answers = common.with_progress(answers, len(found), "sequences")
    else:
        answers = (
            attempt(work, settings, p, common.progress_hook(name)) for name, p in found.items()
        )
    done, errors = {}, {}
    for name, answer in zip(found, answers, strict=True):
        if isinstance(answer, InputError):
            errors[name] = str(answer)
            common.messages.print(f"error: {answer}")
        else:
            done[name] = answer
    return done, errors
