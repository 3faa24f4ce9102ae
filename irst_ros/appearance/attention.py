"""Target attention and size attention: they select the feature channels for each target."""

import numpy as np

from irst_ros.appearance.correlation import TEMPLATE, WINDOW
from irst_ros.arrays import Array

SCALES = 2.0 ** np.linspace(-1, 1, 7)
"""The rescaled copies that size attention ranks. The middle one is the target itself."""
LABEL_SIGMA = 1.0
RIDGE = 0.1


def target_importance(features: Array) -> Array:
    """Eq. 3 to 6: each channel's pooled gradient of a ridge regression to a Gaussian label.

    `features` (2, S, S, C) has the target in its middle. Returns (2, C).
    """
    streams, side, _, depth = features.shape
    axis = np.arange(side) - side // 2
    label = np.exp(-(axis**2 + axis[:, None] ** 2) / (2 * LABEL_SIGMA**2)).reshape(-1, 1)
    x = features.reshape(streams, -1, depth).astype(float)
    gram = x.swapaxes(1, 2) @ x
    ridge = RIDGE * np.trace(gram, axis1=1, axis2=2)[:, None, None] / depth + 1e-9
    weights = np.linalg.solve(gram + ridge * np.eye(depth), x.swapaxes(1, 2) @ label)
    # The gradient at a pixel is 2 (XW - Y) W. Pooled over the target and weighted by the
    # activation there, as in Grad-CAM, it says how much more of a channel would lower the loss.
    descent = 2 * (label - x @ weights) * weights.swapaxes(1, 2)
    return (label * descent * x).sum(1)


def size_importance(copies: Array) -> Array:
    """Eq. 7 to 9: how much raising each channel's weight would lower the ranking loss.

    `copies` (scales, 2, T, T, C) shows the target at each of SCALES. A copy's score is minus its
    squared distance from the target itself, and nearer scales should rank higher. Returns (2, C).
    """
    middle = len(SCALES) // 2
    differences = (copies - copies[middle]).reshape(len(SCALES), 2, TEMPLATE**2, -1)
    by_channel = -(differences**2 * WINDOW).sum(2)
    by_channel /= 1e-9 - by_channel.sum(2).mean(0)[:, None]
    distance = np.abs(np.arange(len(SCALES)) - middle)
    worse, better = np.nonzero(distance[:, None] > distance)
    margins = by_channel[worse] - by_channel[better]
    terms = np.exp(margins.sum(2, keepdims=True))
    return -(terms * margins).sum(0) / (1 + terms.sum(0))


def keep_best(importance: Array, pool: slice, count: int | None, depth: int) -> Array:
    """Eq. 2: a mask (2, depth) of the `count` most important channels of `pool`, or all of it."""
    mask = np.zeros((len(importance), depth), np.float32)
    np.put_along_axis(mask[:, pool], np.argsort(-importance, 1)[:, :count], 1, 1)
    return mask
