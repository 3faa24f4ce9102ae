"""The picture with its tracks drawn so that a 2 px target is easy to see."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.intensity import to_intensity
from irst_ros.tracking.tracks import Track, TrackState

SMALLEST_SIDE = 640
TRAIL = 45
INSET, INSETS = 84, 6
# BGR
CONFIRMED, COASTING, LOCKED = (90, 255, 90), (0, 190, 255), (255, 110, 255)


class Mark(NamedTuple):
    id: int
    state: int
    locked: bool
    x: float
    y: float
    size: float
    roi: tuple[float, float, float]

    @classmethod
    def of(cls, track: Track) -> "Mark":
        size = max(track.width, track.height)
        return cls(track.id, track.state, track.locked, track.x, track.y, size, track.roi)


class Overlay:
    """Remembers each track's trail, so it must see the frames in order."""

    def __init__(self) -> None:
        self._trails: dict[int, deque[tuple[float, float]]] = {}

    def draw(self, image: Array, marks: Sequence[Mark]) -> Array:
        """A BGR picture. Small frames are enlarged by a whole factor."""
        grey = to_intensity(image)
        zoom = max(round(SMALLEST_SIDE / max(grey.shape)), 1)
        low, high = np.percentile(grey[::5, ::5], (0.5, 99.8)).tolist()
        gain = 255 / max(high - low, 1e-6)
        shown = cv2.addWeighted(grey, gain, grey, 0, -low * gain, dtype=cv2.CV_8U)
        shown = cv2.resize(shown, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_NEAREST)
        canvas = cv2.cvtColor(shown, cv2.COLOR_GRAY2BGR)
        marks = [
            mark for mark in marks if mark.state in (TrackState.CONFIRMED, TrackState.COASTING)
        ]
        self._trails = {m.id: self._trails.get(m.id, deque(maxlen=TRAIL)) for m in marks}
        for mark in marks:
            self._trails[mark.id].append((mark.x, mark.y))
            _draw_mark(canvas, mark, np.array(self._trails[mark.id]), zoom)
        room = min(INSETS, canvas.shape[1] // INSET) if canvas.shape[0] >= 2 * INSET else 0
        for slot, mark in enumerate(sorted(marks, key=lambda m: (not m.locked, m.id))[:room]):
            canvas[-INSET:, slot * INSET : (slot + 1) * INSET] = _inset(grey, mark)
        return canvas


def _colour(mark: Mark) -> tuple[int, int, int]:
    return COASTING if mark.state == TrackState.COASTING else LOCKED if mark.locked else CONFIRMED


def _draw_mark(canvas: Array, mark: Mark, trail: Array, zoom: int) -> None:
    colour = _colour(mark)
    roi_x, roi_y, side = mark.roi
    corners = np.add([(roi_x, roi_y)], [[-side / 2], [side / 2]])
    *path, first, second = np.rint((np.vstack([trail, corners]) + 0.5) * zoom - 0.5).astype(
        np.int32
    )
    centre, radius = path[-1], round(0.75 * side * zoom) + 2
    # The trail stops at the ring, to leave the target itself uncovered.
    outside = [point for point in path if np.hypot(*(point - centre)) > radius]
    if outside:
        cv2.polylines(canvas, [np.array(outside)], False, colour, 1, cv2.LINE_AA)
    cv2.rectangle(canvas, first.tolist(), second.tolist(), [c // 2 for c in colour])
    cv2.circle(canvas, centre.tolist(), radius, colour, 1, cv2.LINE_AA)
    _write(canvas, str(mark.id), (int(centre[0]) + radius, int(centre[1]) - radius), colour)


def _inset(grey: Array, mark: Mark) -> Array:
    side = max(round(2.5 * mark.size) | 1, 15)
    centre = np.rint((mark.x, mark.y)).clip(0, np.array(grey.shape[::-1]) - 1)
    patch = cv2.getRectSubPix(grey, (side, side), centre.tolist())
    patch = cv2.convertScaleAbs(patch - patch.min(), alpha=255 / max(float(np.ptp(patch)), 1e-6))
    patch = cv2.resize(patch, (INSET, INSET), interpolation=cv2.INTER_NEAREST)
    inset = cv2.cvtColor(patch, cv2.COLOR_GRAY2BGR)
    cv2.rectangle(inset, (0, 0), (INSET - 1, INSET - 1), _colour(mark))
    _write(inset, str(mark.id), (4, 14), _colour(mark))
    return inset


def _write(canvas: Array, text: str, at: tuple[int, int], colour: tuple[int, int, int]) -> None:
    for shift, ink in ((1, (0, 0, 0)), (0, colour)):
        place = (at[0] + shift, at[1] + shift)
        cv2.putText(canvas, text, place, cv2.FONT_HERSHEY_SIMPLEX, 0.45, ink, 1, cv2.LINE_AA)
