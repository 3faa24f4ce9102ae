"""The strip below the overlay's image: magnified insets, the time, and the lock's state."""

from collections.abc import Sequence
from datetime import datetime, timezone

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.io.frame_names import EPOCH_SECONDS
from irst_ros.views.canvas import BLACK, LINE_HEIGHT, Canvas, text_width, write
from irst_ros.views.crops import magnified
from irst_ros.views.marks import Mark

INSET, INSETS, TEXT_WIDTH = 84, 5, 216
WHITE = (235, 235, 235)


def room_for_insets(canvas: Canvas) -> int:
    return min(max((canvas.width // canvas.pen - TEXT_WIDTH) // INSET, 0), INSETS)


def draw_panel(
    canvas: Canvas,
    grey: Array,
    insets: Sequence[Mark],
    marks: Sequence[Mark],
    stamp: float | None,
    number: int | None,
) -> Array:
    pen, side = canvas.pen, INSET * canvas.pen
    panel = np.zeros((side, canvas.width, 3), np.uint8)
    for slot, mark in enumerate(insets):
        panel[:, slot * side : (slot + 1) * side] = _inset(grey, mark, pen)
    lines = [
        (_time(stamp), WHITE),
        ("" if number is None else f"frame {number}", WHITE),
        (f"{len(marks)} track{'s' * (len(marks) != 1)}", WHITE),
        *((m.name + " COASTING" * m.is_coasting, m.colour) for m in marks if m.locked),
    ]
    left = max(canvas.width - (TEXT_WIDTH - 6) * pen, 0)
    for row, (text, colour) in enumerate(line for line in lines if line[0]):
        write(panel, text, (left, (6 + row * (LINE_HEIGHT + 6)) * pen), colour, pen)
    return panel


def _time(stamp: float | None) -> str:
    if stamp is None or not 0 <= stamp < EPOCH_SECONDS[1]:
        return ""
    seconds, hundredths = divmod(round(100 * stamp), 100)
    if stamp >= EPOCH_SECONDS[0]:
        return f"{datetime.fromtimestamp(seconds, timezone.utc):%F %T}.{hundredths:02} UTC"
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}.{hundredths:02}"


def _inset(grey: Array, mark: Mark, pen: int) -> Array:
    shown, line = INSET * pen, LINE_HEIGHT * pen
    inset = cv2.cvtColor(magnified(grey, mark.x, mark.y, mark.size, 15, shown), cv2.COLOR_GRAY2BGR)
    inset[: line + 2 * pen] = BLACK
    cv2.rectangle(inset, (0, 0), (shown - 1, shown - 1), mark.colour, pen)
    write(inset, str(mark.id), (3 * pen, 2 * pen), mark.colour, pen)
    right = shown - text_width(mark.score_text, pen) - 2 * pen
    write(inset, mark.score_text, (right, 2 * pen), mark.colour, pen)
    return inset
