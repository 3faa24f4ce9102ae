"""Times the whole pipeline, and the paper's bare network beside it."""

import contextlib
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cv2

from irst_ros.io.detection_csv import CsvWriter
from irst_ros.io.sequences import ImageFolder
from irst_ros.pipeline import Pipeline
from irst_ros.running import process_all
from irst_ros.settings import Settings
from irst_ros.simulation.scenario import Scenario, raw_frames

Timer = Callable[[], float]
"""Runs once, and gives seconds per frame."""


def pipeline_timer(
    stack: contextlib.ExitStack, settings: Settings, scenario: Scenario, frames: int
) -> Timer:
    """Everything that `irst detect` does per frame, from 16-bit PNG files to the CSV."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    for number, (image, _) in enumerate(raw_frames(scenario.flight(), frames)):
        cv2.imwrite(str(folder / f"{number}.png"), image)
    pipeline = Pipeline(settings)

    def run() -> float:
        pipeline.reset()
        start = time.perf_counter()
        with contextlib.closing(CsvWriter(folder / "detections.csv")) as writer:
            for frame, result in process_all(pipeline, ImageFolder(folder)):
                writer.write(frame, result)
        return (time.perf_counter() - start) / frames

    return run


def paper_timer(side: int = 256) -> Timer:
    """The published network on the CPU, in eager float32."""
    import torch

    from irst_ros.detection.network.paper import PaperNetwork

    network, frames = PaperNetwork().eval(), torch.randn(1, 4, side, side)

    def run() -> float:
        start = time.perf_counter()
        with torch.inference_mode():
            network.from_frames(frames)
        return time.perf_counter() - start

    return run


def median_times(timers: list[Timer], rounds: int) -> list[float]:
    """The timers take turns after one warm-up each, so that a noisy spell hits them alike."""
    times = [[timer() for timer in timers] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*times, strict=True)]
