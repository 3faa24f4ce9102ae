"""Runs a recorded sequence through the pipeline, with its stages overlapping."""

import logging
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any, TypeVar

from irst_ros.imaging.preparation import PreparedFrame
from irst_ros.io.frame import Frame
from irst_ros.pipeline import Pipeline
from irst_ros.results import Result
from irst_ros.settings import Settings

logger = logging.getLogger(__name__)

Item = TypeVar("Item")
FRAMES_AHEAD = 3
ProgressHook = Callable[[Iterable[Any], int], Iterable[Any]]
"""Wraps an iterable of known length, for example in a progress bar."""


def no_progress(items: Iterable[Any], count: int) -> Iterable[Any]:
    return items


def process_all(
    pipeline: Pipeline, frames: Iterable[Frame]
) -> Generator[tuple[Frame, Result], None, None]:
    """As `pipeline.process`, but the next frames are read and prepared in a second thread."""
    with closing(_ahead(_prepared(pipeline, frames))) as prepared:
        for frame, ready in prepared:
            yield frame, pipeline.track(ready)


def _prepared(
    pipeline: Pipeline, frames: Iterable[Frame]
) -> Generator[tuple[Frame, PreparedFrame], None, None]:
    settings = pipeline.settings
    for position, frame in enumerate(frames):
        if position == 0 and frame.recorded is None:  # the bag reader gives its own warnings
            _warn_of_missing_geometry(frame, settings)
        yield frame, pipeline.prepare(frame.image, frame.stamp, frame.camera, frame.pose)


def _warn_of_missing_geometry(frame: Frame, settings: Settings) -> None:
    if (fixed_frame := settings.camera.fixed_frame) and not (frame.pose or frame.has_telemetry):
        logger.warning(
            "no bearings or positions: this input has no tf to give the frame '%s', and no DJI"
            " .SRT file with poses",
            fixed_frame,
        )
    elif settings.ground.model != "none" and not (frame.camera or settings.camera.field_of_view):
        logger.warning("no positions: set camera.field_of_view, horizontal, in degrees")


def _ahead(items: Generator[Item, None, None]) -> Generator[Item, None, None]:
    """Runs a generator a few items ahead, in a thread. Its errors are raised in order."""
    with ThreadPoolExecutor(1) as thread:
        pending = deque(thread.submit(next, items, None) for _ in range(FRAMES_AHEAD))
        try:
            while (item := pending.popleft().result()) is not None:
                pending.append(thread.submit(next, items, None))
                yield item
        finally:
            thread.submit(items.close)  # SQLite lets only the opening thread close a file
