"""Correlation of a template with a search region (the tracker paper, Eq. 10).

It takes NumPy arrays or torch tensors, so that training and tracking share it.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from irst_ros.arrays import Array

TEMPLATE = 5
REACH = 8
"""The radius of the response map, in cells."""
SEARCH = TEMPLATE + 2 * REACH

# The template's edge is mostly background, which changes as the target moves.
_PROFILE = np.array([0.2, 0.65, 1.0, 0.65, 0.2], np.float32)
WINDOW = np.outer(_PROFILE, _PROFILE).reshape(-1, 1) / _PROFILE.sum() ** 2


def match_logits(
    search: Any, template: Any, channels: Any, convert: Callable[[Array], Any] = np.asarray
) -> Any:
    """The log-odds (N, 2, R, R) that the target is at each position, for both streams.

    `search` is (N, 2, S, S, C) and `template` is (N, 2, T, T, C). `channels` (N, 2, C) is 1 for the
    selected channels. The correlation is divided by the mean energy of the two patches, so it is 1
    only if they are equal. The same shape at another brightness does not match.
    """
    count, streams, side, _, depth = search.shape
    flat = search.reshape(count, streams, side * side, depth)
    taps = template.reshape(count, streams, -1, depth)
    window = convert(WINDOW)
    weighted = taps * window * channels[:, :, None]
    products = (weighted @ flat.swapaxes(2, 3)).reshape(count, streams, TEMPLATE, -1, side, side)
    energy = ((flat * flat) @ channels[..., None]).reshape(count, streams, side, side)
    size = side - TEMPLATE + 1
    down = sum(products[:, :, row, :, row : row + size] for row in range(TEMPLATE))
    correlation = sum(down[:, :, x, :, x : x + size] for x in range(TEMPLATE))  # type: ignore[index]
    smooth = convert(_smoothing(side))
    energy = smooth @ energy @ smooth.T + (weighted * taps).sum((2, 3))[..., None, None]
    return similarity_logits(correlation, energy)


def similarity_logits(correlation: Any, energy: Any) -> Any:
    """`energy` is the sum of the two patches' energies."""
    return 14 * (2 * correlation / (energy + 1e-3)) - 10


@functools.cache
def _smoothing(side: int) -> Array:
    """The matrix that slides the window's profile along one axis."""
    size = side - TEMPLATE + 1
    return np.stack([np.eye(size, side, k, np.float32) for k in range(TEMPLATE)], 2) @ (
        _PROFILE / _PROFILE.sum()
    )
