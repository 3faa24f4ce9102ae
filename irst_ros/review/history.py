"""Gathers what a review needs of one track, frame by frame."""

import math
import zlib
from array import array
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from irst_ros.arrays import Array
from irst_ros.locating.results import Position
from irst_ros.review.pictures import View, strip_of
from irst_ros.review.subsample import Subsample
from irst_ros.settings import Settings
from irst_ros.tracking.report import is_reported
from irst_ros.tracking.tracks import Track, TrackState

MAX_CROPS, MAX_GROUND_POINTS = 20, 32
BOX_COLUMNS = ("frame", "position", "x", "y", "w", "h", "margin")
"""A track's row for each frame. From `x` on, the unit is a tenth of a pixel.

`margin` is how far the target may lie outside the box. It is 0 only for a confirmed measurement.
"""
MAX_MARGIN = 24.0


class Moment(NamedTuple):
    frame: int
    position: int
    """The frame's index in the recording, from 0, whatever its number is."""
    seconds: float
    """Since the first frame."""
    stamp: float


@dataclass(frozen=True)
class Summary:
    track_id: int
    kind: str
    first: Moment
    last: Moment
    detections: int
    best_score: float
    width: float
    height: float
    speed: float
    intensity: float | None
    temperature: float | None
    best: Track
    """The track where its position was most exact, or else where its score was best."""
    alert: bool
    zones: list[str]


@dataclass(frozen=True)
class Reviewed:
    summary: Summary
    boxes: bytes
    """Differences between rows, as little-endian int32, column by column, in zlib's format."""
    strip: bytes
    crops: int
    ground_path: list[tuple[float, float]]
    scene: int
    """The index of the recording's overview image for this track."""


class History:
    """It uses 28 bytes per frame for the boxes. Everything else has a fixed size."""

    def __init__(self) -> None:
        self.detections = 0
        self.scene: int | None = None
        self.alert = False
        self.zones: set[str] = set()
        self._boxes = array("i")
        self._crops: Subsample[Array] = Subsample(MAX_CROPS)
        self._strip, self._strip_crops, self._strip_frames = b"", 0, 0
        self._ground: Subsample[Position] = Subsample(MAX_GROUND_POINTS)
        self._best_score = 0.0
        self._sums = np.zeros(3)
        self._lowest, self._highest = math.inf, -math.inf

    def add(self, track: Track, moment: Moment, view: View) -> None:
        box = (track.x, track.y, track.width, track.height, _margin(track))
        self._boxes.extend([moment.frame, moment.position, *(round(10 * value) for value in box)])
        if not is_reported(track):
            return
        if not self.detections:
            self._first, self._best = moment, track
        self._last, self._kind = moment, track.kind
        self.detections += 1
        self._best = max(self._best, track, key=_rank)
        self._best_score = max(self._best_score, track.score)
        self._sums += track.width, track.height, math.hypot(*track.velocity)
        if track.intensity is not None:
            self._lowest = min(self._lowest, track.intensity)
            self._highest = max(self._highest, track.intensity)
        self._crops.offer(lambda: view.crop(track))
        if (position := track.position) is not None:
            self._ground.offer(lambda: position)

    def end_visit(self) -> None:
        """Encodes the crops and frees them.

        For a still target that returns, the longest visit is kept.
        """
        if (crops := self._crops).offered > self._strip_frames:
            self._strip = strip_of(crops.items)
            self._strip_crops, self._strip_frames = len(crops.items), crops.offered
        self._crops = Subsample(MAX_CROPS)

    def reviewed(self, settings: Settings) -> Reviewed:
        assert self.scene is not None
        self.end_visit()
        peak = self._lowest if settings.input.polarity == "cold" else self._highest
        intensity = peak if math.isfinite(peak) else None
        width, height, speed = (self._sums / self.detections).tolist()
        summary = Summary(
            self._best.id,
            self._kind,
            self._first,
            self._last,
            self.detections,
            self._best_score,
            width,
            height,
            speed,
            intensity,
            settings.temperature.celsius(intensity),
            self._best,
            self.alert,
            sorted(self.zones),
        )
        rows = np.array(self._boxes).reshape(-1, len(BOX_COLUMNS))
        boxes = zlib.compress(np.diff(rows, axis=0, prepend=0).T.astype("<i4").tobytes())
        path = [(float(p.point[0]), float(p.point[1])) for p in self._ground.items]
        return Reviewed(summary, boxes, self._strip, self._strip_crops, path, self.scene)


def _margin(track: Track) -> float:
    if track.state == TrackState.CONFIRMED:
        return 0.0
    return min(1 + 2 * math.sqrt(track.covariance.diagonal()[:2].max()), MAX_MARGIN)


def _rank(track: Track) -> tuple[float, float]:
    is_placed = track.position is not None and track.state == TrackState.CONFIRMED
    variance = track.position.covariance.trace() if is_placed and track.position else math.inf
    return -variance, track.score
