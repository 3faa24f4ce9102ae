"""`irst detect`"""

import contextlib
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from irst_ros.cli import common
from irst_ros.errors import InputError

if TYPE_CHECKING:
    from irst_ros.io.frame import Sequence
    from irst_ros.settings import Settings


def detect(
    source: Annotated[
        str, typer.Argument(metavar="INPUT", help="A video, images, a bag, or an rtsp:// address.")
    ],
    out: Annotated[
        Path | None, typer.Option(help="A .csv file, or a name without a suffix for a ROS 2 bag.")
    ] = None,
    video: Annotated[
        Path | None, typer.Option(help="Write an annotated video to this file.")
    ] = None,
    lock: Annotated[
        str | None, typer.Option(metavar="X,Y", help="Lock on this pixel of the first frame.")
    ] = None,
    start: Annotated[
        str, typer.Option(metavar="TIME", help="Begin this long after the first frame: 90 or 1:30.")
    ] = "",
    end: Annotated[
        str, typer.Option(metavar="TIME", help="Stop this long after the first frame.")
    ] = "",
    tracker_only: common.TrackerOnly = False,
    fps: common.Fps = None,
    topic: common.Topic = "",
    config: common.Config = None,
    assignments: common.Assignments = None,
) -> None:
    """Find and track targets, and write what the node would publish."""
    from irst_ros.cli.outputs import open_outputs
    from irst_ros.io.excerpt import excerpt
    from irst_ros.io.video.address import is_address
    from irst_ros.pipeline import Pipeline
    from irst_ros.running import process_all
    from irst_ros.settings import load_settings

    if tracker_only and lock is None:
        raise InputError("--tracker-only follows a locked target, so it needs --lock X,Y")
    mode = ["tracker.mode=attention"] if tracker_only else []
    settings = load_settings(config, [*(assignments or []), *mode])
    first = common.parse_time(start, "--start") if start else 0.0
    last = common.parse_time(end, "--end") if end else math.inf
    if last <= first:
        raise InputError(f"--end {end} must be later than the start")
    if (is_live := is_address(source)) and (start or fps):
        raise InputError("--start and --fps are for recordings; a stream has its own timing")
    pipeline = Pipeline(settings)
    sequence = _open(source, last, fps, topic, settings)
    if lock is not None:
        pipeline.lock(*common.parse_pair(lock, ",", "--lock", "120,85"))
    frames = detections = 0
    tracks: set[int] = set()
    with contextlib.ExitStack() as stack:
        write = open_outputs(stack, sequence, settings, config, out, video)
        if is_live:
            # Ctrl-C is the normal end of a stream. Reading ahead would add latency.
            stack.enter_context(contextlib.suppress(KeyboardInterrupt))
            results = ((frame, pipeline.process(frame.image, frame.stamp)) for frame in sequence)
        else:
            results = process_all(
                pipeline, excerpt(sequence, first, last) if start or end else sequence
            )
        stack.enter_context(contextlib.closing(results))
        total = min(sequence.length, last * sequence.fps) - first * sequence.fps
        progress = common.with_progress(results, max(round(total), 0), sequence.path.name)
        for frame, result in stack.enter_context(contextlib.closing(progress)):
            write(frame, result)
            frames += 1
            detections += len(result.detections)
            tracks.update(detection.track_id for detection in result.detections)
    summary = f"{frames} frames, {detections} detections, {len(tracks)} tracks"
    hint = "" if out or video else "; nothing was saved without --out or --video"
    common.messages.print(f"{summary} ({pipeline.engine_name}){hint}")


def _open(
    source: str, end: float, fps: float | None, topic: str, settings: "Settings"
) -> "Sequence":
    from irst_ros.io.sequences import open_sequence
    from irst_ros.io.video.address import StreamAddress, is_address
    from irst_ros.io.video.stream import Stream

    if is_address(source):
        return Stream(StreamAddress.parse(source), end)
    return open_sequence(Path(source), fps, topic, settings.camera)
