"""The hits, misses and false alarms of one sequence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.evaluation.scoring import counted, distances, match
from irst_ros.imaging.blobs import global_signal_to_clutter, signal_to_clutter
from irst_ros.imaging.geometry import translation
from irst_ros.imaging.intensity import to_intensity
from irst_ros.io.labels import Label
from irst_ros.io.timeline import Timeline
from irst_ros.tracking.tracks import Detection

POINT_SIZE = 2.0
"""A point label's target area is the 3×3 pixels around it."""
MAX_EXAMPLES, EXAMPLE_SIDE, EXAMPLE_SPACING = 12, 49, 15


class FrameRow(NamedTuple):
    number: int
    seconds: float
    """Since the first frame."""
    hits: int
    false_alarms: int
    misses: int


class DetectionRow(NamedTuple):
    track_id: int
    score: float
    error: float | None
    """Pixels from the label; None for a false alarm."""


class LabelRow(NamedTuple):
    position: int
    identity: str
    is_hit: bool
    global_scr: float
    local_scr: float


class Overlap(NamedTuple):
    """One frame, as the identity metrics need it."""

    identities: list[str]
    track_ids: list[int]
    similarity: Array
    """(labels, detections): 1 on the label, 0.5 at the limit of a hit."""


class ErrorExample(NamedTuple):
    """An image of an error."""

    severity: float
    """A false alarm's score, or a missed target's local signal-to-clutter ratio."""
    frame: int
    x: float
    y: float
    pixels: Array
    """NaN beyond the frame's edge."""


@dataclass
class Outcome:
    radius: float
    frames: list[FrameRow] = field(default_factory=list)
    detections: list[DetectionRow] = field(default_factory=list)
    labels: list[LabelRow] = field(default_factory=list)
    overlaps: list[Overlap] = field(default_factory=list)
    worst_misses: dict[object, ErrorExample] = field(default_factory=dict)
    worst_false_alarms: dict[object, ErrorExample] = field(default_factory=dict)
    _timeline: Timeline = field(default_factory=Timeline)

    @property
    def seconds(self) -> float:
        """The duration. The last frame counts for one usual frame interval."""
        return self.frames[-1].seconds + self._timeline.usual_interval if self.frames else 0.0

    def add(
        self,
        number: int,
        stamp: float,
        image: Array | None,
        detections: Sequence[Detection],
        labels: Sequence[Label],
        ignored: Sequence[Label] = (),
    ) -> None:
        detections = counted(detections, labels, ignored, self.radius)
        position, grey = len(self.frames), None if image is None else to_intensity(image)
        apart = distances(detections, labels, self.radius)
        hits = match(detections, apart)
        for index, found in enumerate(detections):
            label = labels[hits[index]] if index in hits else None
            error = None if label is None else math.dist((found.x, found.y), (label.x, label.y))
            self.detections.append(DetectionRow(found.track_id, found.score, error))
            if label is None:
                key = found.track_id or (position // EXAMPLE_SPACING, None)
                _keep_example(self.worst_false_alarms, key, found.score, number, found, grey)
        hit_labels = set(hits.values())
        for index, (label, ratios) in enumerate(zip(labels, _ratios(grey, labels), strict=True)):
            self.labels.append(LabelRow(position, label.track_id, index in hit_labels, *ratios))
            if index not in hit_labels:
                episode = label.track_id, position // EXAMPLE_SPACING
                _keep_example(self.worst_misses, episode, ratios[1], number, label, grey)
        ids = [label.track_id for label in labels], [found.track_id for found in detections]
        self.overlaps.append(Overlap(*ids, (1 - apart.T / 2).clip(0)))
        counts = len(hits), len(detections) - len(hits), len(labels) - len(hits)
        self.frames.append(FrameRow(number, self._timeline.place(stamp), *counts))


def _ratios(grey: Array | None, labels: Sequence[Label]) -> list[tuple[float, float]]:
    if grey is None or not labels:
        return [(math.nan, math.nan)] * len(labels)
    boxes = [(t.x, t.y, t.width or POINT_SIZE, t.height or POINT_SIZE) for t in labels]
    local = [signal_to_clutter(grey, box) for box in boxes]
    return list(zip(global_signal_to_clutter(grey, boxes), local, strict=True))


def _keep_example(
    worst: dict[object, ErrorExample],
    key: object,
    severity: float,
    number: int,
    at: Label | Detection,
    grey: Array | None,
) -> None:
    """Keeps the worst few examples, one per key, so that one long error does not fill the page."""
    if grey is None or (key in worst and worst[key].severity >= severity):
        return
    side = min(max(EXAMPLE_SIDE, round(2 * max(at.width, at.height)) | 1), 255)
    centre = np.rint((at.x, at.y)).clip(0, np.array(grey.shape[::-1]) - 1)
    view = translation(*(side // 2 - centre))[:2]
    pixels = cv2.warpAffine(
        grey, view, (side, side), flags=cv2.INTER_NEAREST, borderValue=(np.nan,)
    )
    worst[key] = ErrorExample(severity, number, at.x, at.y, pixels)
    if len(worst) > MAX_EXAMPLES:
        del worst[min(worst, key=lambda name: worst[name].severity)]
