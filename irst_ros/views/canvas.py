"""A grey frame to draw on, in the frame's own coordinates, with captions that avoid each other."""

from collections.abc import Sequence

import cv2
import numpy as np

from irst_ros.arrays import Array

Colour = tuple[int, int, int]
"""Blue, green and red."""
Rectangle = tuple[int, int, int, int]
"""Left, top, right and bottom in canvas pixels, all inclusive."""

MIN_SIDE = 640
PIXELS_PER_PEN = 900
"""Lines and text are thicker on a large image, because it is displayed at a smaller scale."""
FONT, FONT_SCALE, LINE_HEIGHT = cv2.FONT_HERSHEY_SIMPLEX, 0.42, 13
BLACK = (0, 0, 0)


class Canvas:
    def __init__(self, grey: Array) -> None:
        self.zoom = max(round(MIN_SIDE / max(grey.shape)), 1)
        self.pen = max(round(max(grey.shape) / PIXELS_PER_PEN), 1)
        """The line width in pixels. Gaps and text are sized in multiples of it."""
        self.height, self.width = (side * self.zoom for side in grey.shape)
        step = 5 * self.pen
        low, high = np.percentile(grey[::step, ::step], (0.5, 99.8)).tolist()
        gain = 255 / max(high - low, 1e-6)
        shown = cv2.addWeighted(grey, gain, grey, 0, -low * gain, dtype=cv2.CV_8U)
        shown = cv2.resize(shown, (self.width, self.height), interpolation=cv2.INTER_NEAREST)
        self.pixels: Array = cv2.cvtColor(shown, cv2.COLOR_GRAY2BGR)
        self._taken = np.zeros(shown.shape, bool)

    def around(self, x: float, y: float, width: float, height: float, gap: int) -> Rectangle:
        """The rectangle around a box of the frame, with a gap of `gap` line widths."""
        zoom, more = self.zoom, (gap + 0.5) * self.pen
        x, y = (x + 0.5) * zoom - 0.5, (y + 0.5) * zoom - 0.5
        across, down = width * zoom / 2 + more, height * zoom / 2 + more
        return round(x - across), round(y - down), round(x + across), round(y + down)

    def shows(self, box: Rectangle) -> bool:
        return box[0] < self.width and box[1] < self.height and min(box[2:]) >= 0

    def lines(self, paths: Sequence[Array], colour: Colour, weight: int = 1) -> None:
        """Through points of the canvas. A shadow keeps them visible on white."""
        points = [np.asarray(path, np.int32) for path in paths]
        cv2.polylines(self.pixels, [p + self.pen for p in points], False, BLACK, weight * self.pen)
        cv2.polylines(self.pixels, points, False, colour, weight * self.pen)

    def outline(self, name: str, corners: Array, colour: Colour, is_closed: bool) -> None:
        """A named polygon or a piece of one, in the frame's pixels."""
        points = np.rint((np.asarray(corners) + 0.5) * self.zoom - 0.5).clip(-30_000, 30_000)
        self.lines([np.vstack([points, points[:1]]) if is_closed else points], colour)
        x, y = points[points.sum(1).argmin()].astype(int).tolist()
        if self.shows((*points.min(0), *points.max(0))):
            self.caption(name, (x, y, x, y), colour)

    def reserve(self, box: Rectangle) -> None:
        """Keeps captions out of this rectangle."""
        self._area(box)[:] = True

    def caption(self, text: str, beside: Rectangle, colour: Colour) -> None:
        """Writes text on the side of the rectangle where it covers least, inside the image."""
        width, height = text_width(text, self.pen), LINE_HEIGHT * self.pen
        left, top, right, bottom = beside
        x, y, gap = (left + right - width) // 2, (top + bottom - height) // 2, 3 * self.pen
        corners = (right + gap, y), (left - gap - width, y), (x, top - height), (x, bottom + 2)
        best, least = beside, np.inf
        for x, y in corners:
            x, y = max(min(x, self.width - width), 0), max(min(y, self.height - height), 0)
            place = x, y, x + width - 1, y + height - 1
            if (covered := int(np.count_nonzero(self._area(place)))) < least:
                best, least = place, covered
            if not covered:
                break
        self.reserve(best)
        # Colour cannot be read on white, so the image is dimmed behind the text.
        self.pixels[best[1] : best[3] + 1, best[0] : best[2] + 1] >>= 1
        write(self.pixels, text, best[:2], colour, self.pen)

    def _area(self, box: Rectangle) -> Array:
        left, top, right, bottom = box
        return self._taken[max(top, 0) : max(bottom + 1, 0), max(left, 0) : max(right + 1, 0)]


def text_width(text: str, pen: int) -> int:
    return cv2.getTextSize(text, FONT, FONT_SCALE * pen, pen)[0][0] + pen


def write(pixels: Array, text: str, top_left: tuple[int, int], colour: Colour, pen: int) -> None:
    at = top_left[0], top_left[1] + (LINE_HEIGHT - 3) * pen
    cv2.putText(pixels, text, at, FONT, FONT_SCALE * pen, colour, pen, cv2.LINE_AA)
