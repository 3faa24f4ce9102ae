"""The image with its tracks marked, above a panel of insets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.intensity import to_intensity
from irst_ros.tracking.tracks import TrackState
from irst_ros.views.canvas import Canvas, Colour
from irst_ros.views.marks import Mark, draw_mark
from irst_ros.views.panel import draw_panel, room_for_insets

__all__ = ["Mark", "Outline", "Overlay"]

MAX_FULL_CAPTIONS = 8
"""Among more tracks than this, a caption is the id alone."""
INSET_HYSTERESIS = 0.1
"""How much stronger a track must be to take another's inset, so that insets do not flicker."""


class Outline(NamedTuple):
    name: str
    corners: Array
    """Rows of x and y, in the frame's pixels."""
    colour: Colour = (255, 220, 90)
    is_closed: bool = True


class Overlay:
    """Remembers which tracks have the insets, so each camera needs its own."""

    def __init__(self) -> None:
        self._inset_ids: list[int] = []

    def draw(
        self,
        image: Array,
        marks: Sequence[Mark],
        stamp: float | None = None,
        number: int | None = None,
        outlines: Sequence[Outline] = (),
    ) -> Array:
        """A BGR image whose size depends only on the frame's.

        Small frames are enlarged by a whole factor. `stamp` and `number` are the frame's.
        """
        canvas = Canvas(grey := to_intensity(image))
        states = TrackState.CONFIRMED, TrackState.COASTING
        marks = [m for m in marks if m.state in states or (m.locked and m.state != TrackState.LOST)]
        marks.sort(key=lambda mark: (mark.locked, -mark.id))  # the lock is drawn on top
        for outline in outlines:
            canvas.outline(*outline)
        boxes = [draw_mark(canvas, mark) for mark in marks]
        for mark, box in zip(marks[::-1], boxes[::-1], strict=True):
            if box is not None:
                canvas.caption(mark.caption(len(marks) <= MAX_FULL_CAPTIONS), box, mark.colour)
        insets = self._strongest(marks, room_for_insets(canvas))
        return np.vstack([canvas.pixels, draw_panel(canvas, grey, insets, marks, stamp, number)])

    def _strongest(self, marks: Sequence[Mark], count: int) -> list[Mark]:
        def rank(mark: Mark) -> tuple[bool, float, int]:
            lead = INSET_HYSTERESIS * (mark.id in self._inset_ids)
            return not mark.locked, -(mark.score or 0) - lead, mark.id

        chosen = sorted(sorted(marks, key=rank)[:count], key=lambda m: (not m.locked, m.id))
        self._inset_ids = [mark.id for mark in chosen]
        return chosen
