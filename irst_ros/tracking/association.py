"""Data association: assigns measurements to tracks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from irst_ros.arrays import Array
from irst_ros.tracking import constants as c
from irst_ros.tracking.hypothesis import Hypothesis
from irst_ros.tracking.kalman import log_density
from irst_ros.tracking.measurements import Measurement


class Pairs(NamedTuple):
    """Matrices with a row for each track and a column for each measurement."""

    distance: Array
    log_density: Array
    """The log-likelihood of the measurement's position and size, if it belongs to the track."""
    similarity: Array
    """Zero where the attention tracker did not search."""


def compare(tracks: Sequence[Hypothesis], found: Sequence[Measurement], width: int) -> Pairs:
    rows = [
        (t.filter.x, t.filter.y, t.filter.position_variance, t.size, t.sign, t.unregistered_seconds)
        for t in tracks
    ]
    x, y, variance, size, sign, unregistered_seconds = np.array(rows).reshape(-1, 6).T[..., None]
    columns = [(m.x, m.y, m.variance, m.size, m.sign) for m in found]
    its_x, its_y, its_variance, its_size, its_sign = np.array(columns).reshape(-1, 5).T
    squared, variance = (its_x - x) ** 2 + (its_y - y) ** 2, variance + its_variance
    # If the camera's motion is uncertain, allow for a slew with a second, wider density.
    if _are_in_place(tracks, found, squared / variance):
        unregistered_seconds = unregistered_seconds * np.array([[t.locked] for t in tracks])
    slewed = (unregistered_seconds / c.SLEW_SECONDS).clip(1e-12, 0.5)
    density = np.logaddexp(
        np.log1p(-slewed) + log_density(squared, variance),
        np.log(slewed) + log_density(squared, variance + (c.SLEW_WIDTHS * width) ** 2),
    )
    growth = np.log(np.hypot(its_size, c.POINT_PIXELS) / np.hypot(size, c.POINT_PIXELS))
    density -= c.SIZE_TAIL * np.log1p((growth / c.SIZE_DEVIATION) ** 2 / 3) + 2 * (sign != its_sign)
    density -= 100 * ((size >= c.WIDE_PIXELS) & (3 * its_size < size))  # only a part of it
    similarity, row_of = np.zeros_like(density), {t.latest.serial: k for k, t in enumerate(tracks)}
    for column, measurement in enumerate(found):
        for serial in measurement.similarity.keys() & row_of.keys():
            similarity[row_of[serial], column] = measurement.similarity[serial]
    return Pairs(np.sqrt(squared), density, similarity)


def _are_in_place(tracks: Sequence[Hypothesis], found: Sequence[Measurement], far: Array) -> bool:
    """Whether most clear tracks have a measurement in their gate, which rules out a slew.

    `far` is each pair's squared Mahalanobis distance.
    """
    rows = [k for k, track in enumerate(tracks) if track.recent_margin > c.CLEAR_MARGIN]
    columns = [k for k, measurement in enumerate(found) if measurement.log_odds > c.CLEAR_MARGIN]
    count = (far[rows][:, columns] < c.MANOEUVRE_DEVIATIONS**2).any(1).sum()
    return bool(count >= max(c.MIN_TRACKS_IN_GATE, len(rows) / 2))


def gains(
    tracks: Sequence[Hypothesis], pairs: Pairs, llr: Array, margins: Array, area: int
) -> Array:
    """The log-odds that a measurement belongs to a track, and not to clutter or a new target."""
    # Every ROI gives some weak measurement, but one above the threshold is rare in a whole frame.
    rarity = np.where(margins > 0, -np.log(area) - margins, 0)
    clutter = np.minimum(c.CLUTTER_DENSITY - c.CLUTTER_SLOPE * llr, rarity)
    something_else = np.logaddexp(clutter, c.NEW_TARGET_DENSITY)
    score, recent = np.reshape([(t.score, t.recent_margin) for t in tracks], (-1, 2)).T[..., None]
    # It is unlikely that a clear target vanishes just as another one appears.
    missed = c.CLEAR_TARGET_SEEN * (recent > c.CLEAR_MARGIN) * (margins > c.CLEAR_MARGIN)
    return pairs.log_density + missed - something_else - np.logaddexp(0, -score)


def assign(gain: Array, ranks: Array) -> dict[int, int]:
    """Maps each matched track to its measurement. Tracks of a lower rank are matched first."""
    matched: dict[int, int] = {}
    gain = gain.clip(0)
    for rank in np.unique(ranks):
        rows = np.flatnonzero(ranks == rank)
        for row, column in zip(*linear_sum_assignment(gain[rows], maximize=True), strict=True):
            if gain[rows[row], column] > 0:
                matched[int(rows[row])] = int(column)
        gain[:, list(matched.values())] = 0
    return matched
