"""Opens the outputs of `irst detect`, after checking that they overwrite nothing valuable."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from irst_ros.cli.common import refuse_input
from irst_ros.errors import InputError
from irst_ros.io.detection_csv import CsvWriter
from irst_ros.io.frame import Frame, Sequence
from irst_ros.io.overwriting import refuse_label_path, refuse_replacing
from irst_ros.io.video.writer import VideoWriter
from irst_ros.results import Result
from irst_ros.settings import Settings
from irst_ros.views.monitor import Monitor

Write = Callable[[Frame, Result], None]


def open_outputs(
    stack: contextlib.ExitStack,
    sequence: Sequence,
    settings: Settings,
    config: Path | None,
    out: Path | None,
    video: Path | None,
) -> Write:
    named = (config, settings.detector.weights, settings.tracker.weights, settings.input.mask)
    inputs = [*sequence.files, *(Path(name).expanduser() for name in named if name)]
    if out is not None and out.suffix.lower() not in ("", ".csv"):
        raise InputError(f"--out {out}: give a .csv file, or a name with no suffix for a bag")
    for path in filter(None, (out, video)):
        refuse_input(inputs, path)
        refuse_label_path(path, sequence.path)
        refuse_replacing(path)
    if out is not None and video is not None and out.resolve() in video.resolve().parents:
        raise InputError(f"--video {video} lies inside the bag {out}; choose another place")
    for path in filter(None, (out, video)):
        path.parent.mkdir(parents=True, exist_ok=True)
    monitor = Monitor(settings)
    video_writer = csv_writer = bag = None
    if video is not None:
        video_writer = stack.enter_context(contextlib.closing(VideoWriter(video, sequence.fps)))
    if out is not None and out.suffix:
        csv_writer = stack.enter_context(contextlib.closing(CsvWriter(out)))
    elif out is not None:
        from irst_ros.io.bags.writer import BagWriter

        bag = stack.enter_context(contextlib.closing(BagWriter(out, settings)))
        stack.callback(lambda: bag.write_events(monitor.end_all()))

    def write(frame: Frame, result: Result) -> None:
        events = monitor.update(frame.image, result)
        if video_writer is not None:
            video_writer.write(monitor.overlay(frame, result, frame.number), frame.stamp)
        if csv_writer is not None:
            csv_writer.write(frame, result)
        if bag is not None:
            bag.write(frame, result)
            bag.write_events(events)

    return write
