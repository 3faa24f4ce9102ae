"""Finds a camera's defects, and its threshold, from footage that shows no targets."""

import itertools
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from scipy.special import gammaincinv

from irst_ros.errors import InputError
from irst_ros.evaluation.replay import record, replay
from irst_ros.imaging.defects import format_defects
from irst_ros.imaging.front_end import FrontEnd, read_mask
from irst_ros.imaging.intensity import to_intensity
from irst_ros.io.frame import Frame
from irst_ros.pipeline import Pipeline
from irst_ros.settings import Settings

THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.86, 0.9, 0.94, 0.97, 0.99)
CONFIDENCE = 0.95
DEFECT_FRAMES = 600
"""From the start of each sequence."""


class DefectSurvey:
    """A pixel is a defect if the running estimate marks it as one for a third of the time."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings.updated({"input.repair_defects": True, "input.defects": ""}).input
        self._front_end: FrontEnd | None = None
        self._votes: Counter[int] = Counter()
        self._frames = 0

    def add(self, frame: Frame) -> None:
        intensity = to_intensity(frame.image)
        if self._front_end is None:
            self._shape = intensity.shape
            self._front_end = FrontEnd(self._settings, read_mask(self._settings), self._shape)
        if intensity.shape != self._shape:
            raise InputError("the frames differ in size; calibrate one camera at a time")
        self._front_end(intensity)
        self._votes.update(self._front_end.defects.pixels.tolist())
        self._frames += 1

    def result(self) -> tuple[int, str]:
        """The number of defects, and the value for `input.defects`."""
        assert self._front_end is not None
        pixels = sorted(pixel for pixel, votes in self._votes.items() if 3 * votes > self._frames)
        rows, columns = np.divmod(np.array(pixels, int), self._front_end.shape[1])
        points = np.column_stack([columns, rows]) + self._front_end.origin
        return len(pixels), format_defects(points, self._shape)


@dataclass
class FalseTracks:
    seconds: float = 0.0
    counts: dict[float, int] = field(default_factory=lambda: dict.fromkeys(THRESHOLDS, 0))
    """By threshold."""

    def add(self, pipeline: Pipeline, frames: Iterable[Frame]) -> None:
        """The detector runs once, and its measurements go to one tracker for each threshold."""
        timed, *copies = itertools.tee(record(pipeline, frames), 1 + len(self.counts))
        replays = [
            replay(pipeline.new_tracker(pipeline.settings.updated({"detector.threshold": t})), copy)
            for t, copy in zip(self.counts, copies, strict=True)
        ]
        reported: set[tuple[float, int]] = set()
        for recorded, *results in zip(timed, *replays, strict=True):
            self.seconds += recorded.scan.step.seconds if recorded.scan else 0.0
            for threshold, found in zip(self.counts, results, strict=True):
                reported.update((threshold, detection.track_id) for detection in found)
        for threshold, _ in reported:
            self.counts[threshold] += 1

    def max_per_hour(self, threshold: float) -> float:
        return poisson_upper_limit(self.counts[threshold]) * 3600 / self.seconds

    def choose(self, wanted_per_hour: float, usual: float) -> tuple[float, bool]:
        """Returns a threshold, and whether the footage proves that it meets the wanted rate.

        If none meets it, the result is the threshold with the fewest tracks, but not below `usual`.
        """
        for threshold in self.counts:
            higher = (other for other in self.counts if other >= threshold)
            if all(self.max_per_hour(other) <= wanted_per_hour for other in higher):
                return threshold, True
        allowed = [t for t in self.counts if t >= min(usual, THRESHOLDS[-1])]
        return min(allowed, key=self.counts.__getitem__), False


def poisson_upper_limit(seen: int) -> float:
    """The upper confidence limit of a Poisson mean: about 3 when none were seen."""
    return float(gammaincinv(seen + 1, CONFIDENCE))
