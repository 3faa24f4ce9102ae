"""`irst detect`"""

import contextlib
from pathlib import Path
from typing import Annotated

import typer

from irst_ros.cli import common
from irst_ros.errors import InputError


def detect(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="A video, images or a bag.")],
    out: Annotated[
        Path | None, typer.Option(help="A .csv file, or with no suffix a new bag's folder.")
    ] = None,
    video: Annotated[Path | None, typer.Option(help="Write the annotated frames here.")] = None,
    lock: Annotated[
        str | None, typer.Option(metavar="X,Y", help="Lock on this pixel of the first frame.")
    ] = None,
    tracker_only: common.TrackerOnly = False,
    fps: common.Fps = None,
    topic: common.Topic = "",
    config: common.Config = None,
    assignments: common.Assignments = None,
) -> None:
    """Find and track targets, and write what the node would publish."""
    from irst_ros.cli.outputs import open_outputs
    from irst_ros.io.sequences import open_sequence
    from irst_ros.pipeline import Pipeline
    from irst_ros.running import process_all
    from irst_ros.settings import load_settings

    if tracker_only and lock is None:
        raise InputError("--tracker-only follows a locked target, so it needs --lock X,Y")
    mode = ["tracker.mode=attention"] if tracker_only else []
    settings = load_settings(config, [*(assignments or []), *mode])
    sequence = open_sequence(source, fps, topic, settings.camera)
    pipeline = Pipeline(settings)
    if lock is not None:
        pipeline.lock(*common.parse_pair(lock, ",", "--lock", "120,85"))
    frames = detections = 0
    tracks: set[int] = set()
    with contextlib.ExitStack() as stack:
        write = open_outputs(stack, sequence, settings, config, out, video)
        results = stack.enter_context(contextlib.closing(process_all(pipeline, sequence)))
        progress = common.with_progress(results, sequence.length, source.name)
        for frame, result in stack.enter_context(contextlib.closing(progress)):
            write(frame, result)
            frames += 1
            detections += len(result.detections)
            tracks.update(detection.track_id for detection in result.detections)
    summary = f"{frames} frames, {detections} detections, {len(tracks)} tracks"
    hint = "" if out or video else "; nothing was saved without --out or --video"
    common.messages.print(f"{summary} ({pipeline.engine_name}){hint}")
