"""Random textures."""

import functools

import cv2
import numpy as np

from irst_ros.arrays import Array

NOISE_SIDE = 768


def fractal(rng: np.random.Generator, side: int, smoothness: float, aspect: float = 1) -> Array:
    """Noise of unit deviation, whose amplitude grows as wavelength to the power `smoothness`."""
    total = np.zeros((side, side), np.float32)
    for wavelength in 1.5 * 2.0 ** np.arange(8):
        cells = (int(side / wavelength) + 2, int(side / wavelength / aspect) + 2)
        octave = rng.standard_normal(cells, np.float32)
        layer = cv2.resize(octave, (side, side), interpolation=cv2.INTER_CUBIC)
        total += np.float32(wavelength**smoothness) * layer
    return (total - total.mean()) / total.std()


def noise_window(
    origin: Array | tuple[int, int], shape: tuple[int, ...], even: bool = False
) -> Array:
    """Part of an endless field of normal noise, or of `even` noise from 0 to 1."""
    tile = _noise_tiles()[even]
    left, top = (int(start) % NOISE_SIDE for start in origin)
    window = tile[top : top + shape[0], left : left + shape[1]]
    if window.shape == shape:
        return window
    rows = tile.take(np.arange(top, top + shape[0]), 0, mode="wrap")
    return rows.take(np.arange(left, left + shape[1]), 1, mode="wrap")


@functools.cache
def _noise_tiles() -> tuple[Array, Array]:
    """Slicing stored noise is far cheaper than drawing it for each frame."""
    rng = np.random.default_rng(0)
    shape = (NOISE_SIDE, NOISE_SIDE)
    return rng.standard_normal(shape, np.float32), rng.random(shape, np.float32)


def streak(shift: Array) -> Array:
    """The kernel of a straight motion blur."""
    radius = int(np.abs(shift).max() / 2) + 1
    axis = np.arange(-radius, radius + 1)
    points = np.linspace(-0.5, 0.5, 4 * radius)[:, None] * shift
    x, y = (1 - np.abs(axis - points.T[..., None])).clip(0)
    return (y.T @ x / len(points)).astype(np.float32)
