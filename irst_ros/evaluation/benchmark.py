"""Times `Pipeline.process` frame by frame, in turns with a peer."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from irst_ros.io.frame import Frame
from irst_ros.pipeline import Pipeline
from irst_ros.results import Status


@dataclass(frozen=True)
class Timing:
    """Medians over the rounds, of the means over each round's frames."""

    seconds: float
    peer_seconds: float
    tracks: float
    frames: int


def time_frames(
    pipeline: Pipeline, frames: Sequence[Frame], rounds: int, peer: Callable[[], float] = float
) -> Timing:
    """`peer` returns its time for one frame. The two alternate, so machine load affects both."""
    pipeline.process(frames[0].image, frames[0].stamp)  # this sets the engine up
    means = []
    for _ in range(rounds):
        pipeline.reset()
        rows, full = [], []
        for frame in frames:
            start = time.perf_counter()
            result = pipeline.process(frame.image, frame.stamp, frame.camera, frame.pose)
            rows.append((time.perf_counter() - start, peer(), len(result.detections)))
            # Leave out repeated and warm-up frames, which take less time.
            if result.scan is not None and result.status == Status.RUNNING:
                full.append(rows[-1])
        counted = full or rows
        means.append(np.mean(counted, 0))
    seconds, peer_seconds, tracks = np.median(means, 0).tolist()
    return Timing(seconds, peer_seconds, tracks, len(counted))
