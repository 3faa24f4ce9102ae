"""Opens what `irst detect` writes, once it is sure that nothing would be lost."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from irst_ros.cli.common import protect
from irst_ros.errors import InputError
from irst_ros.io.detection_csv import CsvWriter
from irst_ros.io.frame import Frame, Sequence
from irst_ros.io.overwriting import refuse_replacing, refuse_shadowing
from irst_ros.io.video_writer import VideoWriter
from irst_ros.results import Result
from irst_ros.settings import Settings
from irst_ros.views.overlay import Mark, Overlay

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
        protect(inputs, path)
        refuse_shadowing(path, sequence.path)
        refuse_replacing(path)
    if out is not None and video is not None and out.resolve() in video.resolve().parents:
        raise InputError(f"--video {video} lies inside the bag {out}; choose another place")
    for path in filter(None, (out, video)):
        path.parent.mkdir(parents=True, exist_ok=True)
    writers: list[Write] = []
    if video is not None:
        film = stack.enter_context(contextlib.closing(VideoWriter(video, sequence.fps)))
        overlay = Overlay()
        writers.append(
            lambda f, r: film.write(overlay.draw(f.image, [*map(Mark.of, r.tracks)]), f.stamp)
        )
    if out is not None and out.suffix:
        writers.append(stack.enter_context(contextlib.closing(CsvWriter(out))).write)
    elif out is not None:
        from irst_ros.io.bags.writer import BagWriter

        writers.append(stack.enter_context(contextlib.closing(BagWriter(out, settings))).write)

    def write(frame: Frame, result: Result) -> None:
        for writer in writers:
            writer(frame, result)

    return write
