"""Finds compact regions that are far hotter than the rest of the scene, in single frames."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.blobs import Box, border_of, signal_to_clutter
from irst_ros.imaging.front_end import Picture
from irst_ros.settings import HOT_SPOT, Settings
from irst_ros.tracking.measurements import TARGET, Measurement, position_variance

LOG_ODDS = 8.0
MAX_REGIONS = 64
MAX_WIDTH_SHARE = 0.25
"""A fraction of the image's shorter side. A wider region is part of the scene."""
MIN_LEAD = 0.05
"""A spot must exceed the rest of the scene by this fraction of the required contrast."""
CERTAIN_FACTOR = 10.0
"""This multiple of the required contrast is enough even among other hot spots, such as embers."""
TRACKED_FACTOR = 0.6
"""A tracked spot needs only this fraction of the contrast, because its surroundings change."""
POINT_PIXELS = 6
"""The optics dim a spot below this size. A wider region needs up to twice the contrast."""
SMALL_PIXELS = 16
MIN_SPILL = 0.1
"""The optics blur a real source into neighbouring pixels by this much. A defect has no blur."""
MIN_COUNTS = 8.0
"""The minimum intensity range of an integer image. Compression leaves steps in flat areas."""
HIDDEN = -1e30
Expected = tuple[float, float, float]
"""The x, y and size of a tracked hot spot in this frame."""


class _Region(NamedTuple):
    box: Box
    peak: float
    contrast: float


class _Levels(NamedTuple):
    """Percentiles of the scene, which a few hot regions do not move."""

    low: float
    middle: float
    high: float
    min_range: float

    @classmethod
    def of(cls, picture: Picture) -> "_Levels":
        step = int(math.sqrt(picture.intensity.size / 4096)) | 1
        sample = picture.intensity[::step, ::step]
        if picture.visible is not None and (seen := picture.visible[::step, ::step]).any():
            sample = sample[seen]
        is_whole = np.mean(sample == np.rint(sample)) > 0.9
        low, middle, high = np.percentile(sample, (0.1, 50, 93)).tolist()
        return cls(low, middle, high, max(MIN_COUNTS * float(is_whole), 8 * picture.level))

    def range_up_to(self, top: float) -> float:
        """The scene's intensity range up to `top`, capped so that a cold sky or lake cannot inflate
        it.
        """
        return max(min(top - self.low, 3 * (top - self.middle)), self.min_range)


class HotSpots:
    def __init__(self) -> None:
        self._serials = itertools.count(-1, -1)  # negative, to differ from the detector's

    def merged(
        self,
        picture: Picture,
        found: list[Measurement],
        tracked: Sequence[Expected],
        settings: Settings,
    ) -> list[Measurement]:
        """The detector's measurements and the hot spots, one for each object."""
        spots = []
        for box in hot_boxes(picture, settings, tracked):
            x, y, width, height = box
            is_on = [
                abs(m.x - x) < 3 + 0.7 * width and abs(m.y - y) < 3 + 0.7 * height for m in found
            ]
            same = sorted(itertools.compress(found, is_on), key=lambda m: m.log_odds)
            found = [m for m, on in zip(found, is_on, strict=True) if not on]
            if _is_cut_off(box, picture.intensity.shape):
                continue
            variance = position_variance(width, height)
            spot = Measurement(
                next(self._serials), x, y, variance, width, height, 1, LOG_ODDS, HOT_SPOT
            )
            if same:
                # A trained class is more specific than `hot_spot`.
                kind = HOT_SPOT if same[-1].kind == TARGET else same[-1].kind
                spot = replace(
                    spot,
                    kind=kind,
                    similarity=same[-1].similarity,
                    background_flow=same[-1].background_flow,
                )
            spots.append(replace(spot, signal_to_clutter=signal_to_clutter(picture.intensity, box)))
        return found + spots


def _is_cut_off(box: Box, shape: tuple[int, ...]) -> bool:
    """Whether it is a small spot on the image edge, whose centre is therefore unknown."""
    x, y, width, height = box
    room = min(
        x - width / 2, y - height / 2, shape[1] - 1 - x - width / 2, shape[0] - 1 - y - height / 2
    )
    return room < 0 and max(width, height) < SMALL_PIXELS


def hot_boxes(picture: Picture, settings: Settings, tracked: Sequence[Expected] = ()) -> list[Box]:
    """The hottest regions come first."""
    levels, work = _Levels.of(picture), picture.intensity.copy()
    if picture.visible is not None:
        work[~picture.visible] = HIDDEN
    if (limit := settings.temperature.limit_in_counts()) is not None:
        return [region.box for region in _regions(work, picture.intensity, levels, limit)]

    def is_hot(region: _Region, top: float) -> bool:
        x, y, width, height = region.box
        is_tracked = any(
            math.dist((x, y), at) < 3 + size / 2 and max(width, height) < 3 + 1.5 * size
            for *at, size in tracked
        )
        minimum = settings.detector.hot_spot_contrast * (TRACKED_FACTOR if is_tracked else 1)
        minimum *= min(max(math.sqrt(max(width, height) / POINT_PIXELS), 1), 2)
        needed = minimum * levels.range_up_to(top)
        stands_out = region.contrast >= needed and region.peak - top >= MIN_LEAD * needed
        return stands_out or region.contrast >= CERTAIN_FACTOR * minimum * levels.range_up_to(
            levels.high
        )

    # Take regions from the hottest down, until one is clearly part of the scene.
    regions, widest = [], MAX_WIDTH_SHARE * min(work.shape)
    for region in _regions(work, picture.intensity, levels):
        if max(region.box[2:]) > widest or not is_hot(region, levels.high):
            top = region.peak
            break
        regions.append(region)
    else:
        top = max(float(work.max()), levels.high)
    # Each region that is not hot enough is part of the scene too, and widens its range.
    while regions and not is_hot(regions[-1], top):
        top = regions.pop().peak
    return [region.box for region in regions if is_hot(region, top)]


def _regions(
    work: Array, intensity: Array, levels: _Levels, limit: float | None = None
) -> Iterator[_Region]:
    """Yields regions from the hottest down. Each is then erased from `work`, with its halo."""
    for _ in range(MAX_REGIONS):
        _, peak, _, (column, row) = cv2.minMaxLoc(work)
        if peak < (np.nextafter(levels.high, math.inf) if limit is None else limit):
            return
        if _is_defect(intensity, column, row, levels.middle):
            work[row, column] = HIDDEN
            continue
        level = peak - 0.3 * (peak - levels.middle) if limit is None else limit
        _, window = _above(work, column, row, level, margin=1)
        base = float(np.median(border_of(intensity[window])))
        level = (peak + base) / 2 if limit is None else limit
        inside, window = _above(work, column, row, min(level, peak), margin=1.5)
        rows, columns = np.nonzero(inside)
        weights = work[window][inside] - min(level, peak) + 1e-3
        x = window[1].start + float(np.average(columns, weights=weights))
        y = window[0].start + float(np.average(rows, weights=weights))
        halo = min(max(levels.high, base + levels.range_up_to(levels.high) / 2), level, peak)
        _, parts = cv2.connectedComponents((work[window] >= halo).view(np.uint8))
        own = parts == parts[row - window[0].start, column - window[1].start]
        work[window][cv2.dilate(own.view(np.uint8), np.ones((3, 3), np.uint8)) > 0] = HIDDEN
        yield _Region(
            (x, y, float(np.ptp(columns) + 1), float(np.ptp(rows) + 1)), peak, peak - base
        )


def _is_defect(intensity: Array, column: int, row: int, middle: float) -> bool:
    near, around = (
        intensity[max(row - k, 0) : row + k + 1, max(column - k, 0) : column + k + 1]
        for k in (1, 2)
    )
    peak, second, base = intensity[row, column], np.sort(near, None)[-2:][0], np.median(around)
    return bool(second - base < MIN_SPILL * (peak - base) and peak - second > (peak - middle) / 2)


def _above(
    work: Array, column: int, row: int, level: float, margin: float
) -> tuple[Array, tuple[slice, slice]]:
    """The connected pixels at or above `level`, and their window. `margin` is in region sizes."""
    mask = np.zeros(np.add(work.shape, 2), np.uint8)
    flags = 8 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY
    drop = max(float(work[row, column]) - level, 0)
    *_, (left, top, width, height) = cv2.floodFill(work, mask, (column, row), 0, drop, 0, flags)
    room = 3 + round(margin * max(width, height))
    window = (
        slice(max(top - room, 0), top + height + room),
        slice(max(left - room, 0), left + width + room),
    )
    return mask[1:-1, 1:-1][window] > 0, window
