"""`irst calibrate`"""

import itertools
import json
import math
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from irst_ros.cli import common
from irst_ros.errors import InputError

if TYPE_CHECKING:
    from irst_ros.evaluation.calibration import FalseTracks

HIGH_THRESHOLD = 0.9
PATH_SETTINGS = ("detector.weights", "tracker.weights", "input.mask")


def calibrate(
    paths: Annotated[list[Path], typer.Argument(help="One camera's footage, with no targets.")],
    out: Annotated[Path, typer.Option(help="The parameter file to write.")],
    false_tracks_per_hour: Annotated[
        float, typer.Option(callback=common.positive, help="The highest acceptable rate.")
    ] = 6.0,
    fps: common.Fps = None,
    topic: common.Topic = "",
    config: common.Config = None,
    assignments: common.Assignments = None,
) -> None:
    """Find the camera's defective pixels, and the threshold for a given rate of false tracks."""
    from irst_ros.evaluation.calibration import DEFECT_FRAMES, DefectSurvey, FalseTracks
    from irst_ros.files import write_atomically
    from irst_ros.io.paths import find_sequences
    from irst_ros.io.sequences import open_sequence
    from irst_ros.pipeline import Pipeline
    from irst_ros.settings import load_settings

    settings = load_settings(config, assignments or [])
    if settings.tracker.mode not in ("fused", "kalman"):
        raise InputError(
            f"tracker.mode '{settings.tracker.mode}' starts no tracks; use 'fused' or 'kalman'"
        )
    if out.exists():
        raise InputError(f"{out} exists; choose another name")
    sequences = [open_sequence(path, fps, topic, settings.camera) for path in find_sequences(paths)]
    survey = DefectSurvey(settings)
    starts = (frame for s in sequences for frame in itertools.islice(s, DEFECT_FRAMES))
    total = sum(min(sequence.length, DEFECT_FRAMES) for sequence in sequences)
    for frame in common.with_progress(starts, total, "defects"):
        survey.add(frame)
    defect_count, defects = survey.result()
    settings = settings.updated({"input.defects": defects})

    pipeline, tracks = Pipeline(settings), FalseTracks()
    for sequence in sequences:
        tracks.add(pipeline, common.with_progress(sequence, sequence.length, sequence.path.name))
    threshold, is_proven = tracks.choose(false_tracks_per_hour, settings.detector.threshold)
    common.show_table(
        ["threshold", "false tracks", "per hour, at most"],
        ([f"{t}", f"{n}", f"{tracks.max_per_hour(t):.1f}"] for t, n in tracks.counts.items()),
    )
    summary = _summary(tracks, threshold, false_tracks_per_hour, is_proven)
    if threshold > HIGH_THRESHOLD:
        summary += (
            " At this threshold only bright targets are found. Look at the footage's tracks"
            " with `irst detect --video`, and mask their cause or fine-tune."
        )
    values: dict[str, Any] = settings.changes() | {"detector.threshold": threshold}
    # The node runs in another folder.
    for name in (name for name in PATH_SETTINGS if values.get(name)):
        values[name] = str(Path(values[name]).expanduser().absolute())
    lines = [f"# {line}" for line in textwrap.wrap(summary, 98)] + ["/**:", "  ros__parameters:"]
    lines += [f"    {name}: {json.dumps(v, ensure_ascii=False)}" for name, v in values.items()]
    write_atomically(out, "\n".join([*lines, ""]).encode())
    common.messages.print(summary if is_proven else f"warning: {summary}")
    common.messages.print(f"wrote {out}, with {defect_count} defects")


def _summary(tracks: "FalseTracks", threshold: float, wanted: float, is_proven: bool) -> str:
    from irst_ros.evaluation.calibration import poisson_upper_limit

    seen = tracks.counts[threshold]
    found = (
        f"Threshold {threshold} gave {seen} false tracks in {tracks.seconds / 60:.1f} minutes:"
        f" at most {tracks.max_per_hour(threshold):.1f} an hour, with 95% confidence."
    )
    if is_proven:
        return found
    if (needed := 3600 * poisson_upper_limit(0) / wanted) > tracks.seconds:
        return (
            f"The footage is too short to show {wanted:g} false tracks an hour; that takes at least"
            f" {math.ceil(needed / 60)} minutes. {found}"
        )
    return (
        f"No threshold is shown to give {wanted:g} false tracks an hour. Check that the footage has"
        f" no targets, or fine-tune on it. {found}"
    )
