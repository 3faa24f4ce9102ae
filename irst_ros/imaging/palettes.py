"""Converts a false-colour image back to heat, using the known palette that fits best."""

import functools
import logging

import cv2
import numpy as np

from irst_ros.arrays import Array

logger = logging.getLogger(__name__)

SAMPLE_SIDE = 20
TINT = 16
"""A pixel whose channels differ by no more than this is grey."""
MIN_COLOURED_SHARE = 0.1
"""Below this, the colours are only text or marks on a grey image."""
TOLERANCE = 18.0
"""The maximum mean distance from a palette, in colour levels. Compression adds about 6."""
PREFERENCE = 0.1
"""A palette must beat the previous one by this much, so that the choice is stable over time."""
DROPPED_BITS = 2

# Each is an OpenCV colour map, or RGB colours in even steps from cold to hot.
RAINBOWS: list[int | str] = [
    cv2.COLORMAP_JET,
    cv2.COLORMAP_TURBO,
    "ff0080 ff00ff 8000ff 0000ff 0080ff 00ffff 00ff80 00ff00 80ff00 ffff00 ff8000 ff0000",
    cv2.COLORMAP_RAINBOW,
    "8000ff 4062fa 00b4ec 40ecd4 80ffb4 bfec8e ffb462 ff6232 ff0000",  # Matplotlib's "rainbow"
    "000000 e000e0 0000c0 00e0e0 006000 e0e000 c00000 ffffff",  # "high contrast"
    "000048 0050b0 0090d0 50b050 d0d000 ffb010 ff3040 ff8080 ffe8d8",  # as on hand-held cameras
]
# Here brightness follows heat, and compression keeps it sharper than it keeps colour.
RAMPS: list[int | str] = [
    "000000 200080 900098 d02878 f06008 ffa000 ffe020 ffffff",  # "iron"
    cv2.COLORMAP_INFERNO,
    cv2.COLORMAP_MAGMA,
    cv2.COLORMAP_PLASMA,
    cv2.COLORMAP_HOT,
    cv2.COLORMAP_VIRIDIS,
    cv2.COLORMAP_OCEAN,
    cv2.COLORMAP_WINTER,
    cv2.COLORMAP_DEEPGREEN,
]


def sample(pixels: Array) -> Array:
    """A coarse grid of the pixels, which is enough to tell what kind of image it is."""
    rows, columns = (max(side // SAMPLE_SIDE, 1) for side in pixels.shape[:2])
    return pixels[rows // 2 :: rows, columns // 2 :: columns]


def false_colours(bgr: Array) -> Array | None:
    """A sample of an 8-bit image's colours, N×3; None if the image is grey."""
    colours = sample(bgr)[..., :3].reshape(-1, 3)
    blue, green, red = colours.T.astype(np.int16)
    is_coloured = np.maximum(abs(blue - green), abs(red - green)) > TINT
    return colours[is_coloured] if is_coloured.mean() >= MIN_COLOURED_SHARE else None


def heat_of(bgr: Array) -> Array | None:
    """Levels from 0 to 255 for an image in a rainbow palette. None if brightness can be used."""
    if (colours := false_colours(bgr)) is None:
        return None
    errors = np.array([_nearest(colours, palette)[1].mean() for palette in _palettes()])
    best = int(np.argmin(errors + PREFERENCE * np.arange(len(errors))))
    if errors[best] > TOLERANCE:
        _warn_of_unknown_palette()
        return None
    if best >= len(RAINBOWS):
        return None
    blue, green, red = (bgr[..., k] >> DROPPED_BITS for k in range(3))
    side = 256 >> DROPPED_BITS
    return _inverse(best).take((blue.astype(np.int32) * side + green) * side + red)


@functools.cache
def _palettes() -> list[Array]:
    return [_colours(palette).astype(np.float32) for palette in (*RAINBOWS, *RAMPS)]


def _colours(palette: int | str) -> Array:
    """256×3, BGR."""
    levels = np.arange(256, dtype=np.uint8)
    if isinstance(palette, int):
        return cv2.applyColorMap(levels[None], palette)[0]
    steps = np.frombuffer(bytes.fromhex(palette), np.uint8).reshape(-1, 3)[:, ::-1]
    places = np.linspace(0, 255, len(steps))
    return np.column_stack([np.interp(levels, places, channel) for channel in steps.T])


def _nearest(colours: Array, palette: Array) -> tuple[Array, Array]:
    """Each colour's nearest level, and its distance from that."""
    colours = colours.astype(np.float32)
    levels = ((palette**2).sum(1) / 2 - colours @ palette.T).argmin(1)
    return levels, np.linalg.norm(colours - palette[levels], axis=1)


@functools.cache
def _inverse(index: int) -> Array:
    """The level of each cell of the colour cube."""
    step = 1 << DROPPED_BITS
    centres = np.arange(0, 256, step) + (step - 1) / 2
    cube = np.stack(np.meshgrid(centres, centres, centres, indexing="ij"), -1)
    levels = [_nearest(layer.reshape(-1, 3), _palettes()[index])[0] for layer in cube]
    return np.concatenate(levels).astype(np.uint8)


@functools.cache
def _warn_of_unknown_palette() -> None:
    logger.warning(
        "the image's colours fit no known palette, so brightness is used as heat;"
        " if that is wrong, set the camera to white-hot"
    )
