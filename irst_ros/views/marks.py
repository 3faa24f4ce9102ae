"""How one track is marked, so that a 2 px target is easy to find and is never covered."""

from typing import NamedTuple

import numpy as np

from irst_ros.tracking.measurements import TARGET
from irst_ros.tracking.tracks import Track, TrackState
from irst_ros.views.canvas import Canvas, Colour, Rectangle

CONFIRMED, COASTING, LOCKED = (90, 255, 90), (0, 190, 255), (255, 110, 255)
GAP, LOCK_GAP, LOCK_ARM = 2, 4, 12
"""In line widths: the gaps around a target and a locked one, and the lock's cross hairs."""


class Mark(NamedTuple):
    id: int
    state: int
    locked: bool
    x: float
    y: float
    size: float
    """The longer side."""
    score: float | None = None
    kind: str = TARGET
    sides: tuple[float, float] | None = None
    """Width and height. Without them the mark is square."""
    is_alert: bool = False

    @classmethod
    def of(cls, track: Track) -> "Mark":
        sides = track.width, track.height
        place = track.x, track.y, max(sides)
        return cls(track.id, track.state, track.locked, *place, track.score, track.kind, sides)

    @property
    def is_coasting(self) -> bool:
        return self.state == TrackState.COASTING

    @property
    def colour(self) -> Colour:
        return LOCKED if self.locked else COASTING if self.is_coasting else CONFIRMED

    @property
    def name(self) -> str:
        return f"LOCK {self.id}" if self.locked else str(self.id)

    @property
    def score_text(self) -> str:
        """Rounded down, because no track is certain."""
        return "" if self.score is None else f"{min(int(100 * self.score), 99)}%"

    def caption(self, in_full: bool) -> str:
        kind = "" if self.kind == TARGET else self.kind
        score = self.score_text and f"({self.score_text})"
        words = self.name, kind, score, "COASTING" * (self.locked and self.is_coasting)
        if not (in_full or self.locked):
            return self.name + "!" * self.is_alert
        return " ".join(filter(None, (*words, "ALERT" * self.is_alert)))


def draw_mark(canvas: Canvas, mark: Mark) -> Rectangle | None:
    """Returns the rectangle that it covers; None if it lies outside the image."""
    sides = mark.sides or (mark.size, mark.size)
    box = canvas.around(mark.x, mark.y, *sides, LOCK_GAP if mark.locked else GAP)
    if not canvas.shows(box):
        return None
    left, top, right, bottom = box
    ring = np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
    paths = [ring]
    if mark.is_coasting:  # only the corners, for those who cannot tell the colours apart
        reach = (np.diff(ring, axis=0) / 4).round()
        paths = [np.array([ring[k] - reach[k - 1], ring[k], ring[k] + reach[k]]) for k in range(4)]
    if mark.locked:
        arm, middles = LOCK_ARM * canvas.pen, (ring[:-1] + ring[1:]) // 2
        ends = middles + arm * np.array([(0, -1), (1, 0), (0, 1), (-1, 0)])
        paths += list(np.stack([middles, ends], 1))
        box = left - arm, top - arm, right + arm, bottom + arm
    canvas.lines(paths, mark.colour, 1 + mark.locked)
    canvas.reserve(box)
    return box
