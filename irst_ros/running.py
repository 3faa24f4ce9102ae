"""Runs a recorded sequence through the pipeline, with its stages overlapping."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

from irst_ros.detection.heatmap import Heatmap
from irst_ros.imaging.preparation import PreparedFrame
from irst_ros.io.frame import Frame
from irst_ros.pipeline import Pipeline
from irst_ros.results import Result

Item = TypeVar("Item")
LEAD = 3


def process_all(
    pipeline: Pipeline, frames: Iterable[Frame]
) -> Generator[tuple[Frame, Result], None, None]:
    """The same results as `pipeline.process` gives, sooner."""
    with closing(detect_all(pipeline, frames)) as detected:
        for frame, prepared, heatmap in detected:
            yield frame, pipeline.track(prepared, heatmap)


def detect_all(
    pipeline: Pipeline, frames: Iterable[Frame]
) -> Generator[tuple[Frame, PreparedFrame, Heatmap | None], None, None]:
    preparing = ((f, pipeline.prepare(f.image, f.stamp, f.camera, f.rotation)) for f in frames)
    with closing(_ahead(preparing)) as prepared:
        yield from _ahead((frame, ready, pipeline.detect(ready)) for frame, ready in prepared)


def _ahead(items: Generator[Item, None, None]) -> Generator[Item, None, None]:
    """Runs a generator a few items ahead, in a thread. Its errors arrive in their turn."""
    with ThreadPoolExecutor(1) as thread:
        pending = deque(thread.submit(next, items, None) for _ in range(LEAD))
        try:
            while (item := pending.popleft().result()) is not None:
                pending.append(thread.submit(next, items, None))
                yield item
        finally:
            thread.submit(items.close)  # SQLite lets only the opening thread close a file
