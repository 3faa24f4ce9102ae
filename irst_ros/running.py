"""Runs a recorded sequence through the pipeline."""

from collections.abc import Iterable, Iterator

from irst_ros.io.frame import Frame
from irst_ros.pipeline import Pipeline
from irst_ros.results import Result


def process_all(pipeline: Pipeline, frames: Iterable[Frame]) -> Iterator[tuple[Frame, Result]]:
    for frame in frames:
        yield frame, pipeline.process(frame.image, frame.stamp, frame.camera, frame.rotation)
