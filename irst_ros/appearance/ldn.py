"""Local directional number patterns (the tracker paper, Eq. 1)."""

import numpy as np

from irst_ros.arrays import Array

# The eight neighbours as (row, column), from east, anticlockwise.
RING = ((1, 2), (0, 2), (0, 1), (0, 0), (1, 0), (2, 0), (2, 1), (2, 2))
# Kirsch mask k weighs neighbours k - 1, k and k + 1 with 5, and the other five with -3.
KIRSCH = np.array([np.roll([5, 5, -3, -3, -3, -3, -3, 5], k) for k in range(8)], np.float32)


def ldn_codes(images: Array) -> Array:
    """Codes 0 to 63 for images (..., H, W), without their outermost pixels."""
    height, width = images.shape[-2] - 2, images.shape[-1] - 2
    neighbours = np.stack([images[..., y : y + height, x : x + width] for y, x in RING], -1)
    responses = neighbours @ KIRSCH.T
    return 8 * responses.argmax(-1) + responses.argmin(-1)
