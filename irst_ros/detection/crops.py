"""The verifier's input crops and box encoding, for both inference and training."""

from collections.abc import Sequence

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.detection.candidates import SIGN, SIZE, XY
from irst_ros.imaging.conditioning import COARSE

SIDE = 24
TARGET_CELLS = 12
"""A larger candidate is scaled down to this many cells."""
LOOK_SIDE, LOOK_CELLS = 32, 18
"""`SIDE` and `TARGET_CELLS` for the appearance crops, which are the verifier's input `looks`."""
BATCH = 4
MOVING, BOX, AIRBORNE = 0, slice(1, 5), 5
"""The columns of the verifier's output."""
# OpenCV's remap takes fewer than 2**15 rows.
_MAX_CROPS_PER_REMAP = 2**15 // (2 * SIDE) - 1


def crop_grids(candidates: Array) -> Array:
    """Sampling grids (N, 2 × SIDE, SIDE, 2): a close-up in the upper half, context in the lower."""
    centres, cells = _placement(candidates)
    steps = np.column_stack([cells, cells + COARSE - 1]).ravel()
    return _grids(centres.repeat(2, 0), steps, SIDE).reshape(-1, 2 * SIDE, SIDE, 2)


def cut_planes(planes: Sequence[Array] | Array, grids: Array) -> Array:
    """Crops (N, planes, rows, columns); NaN beyond the frame."""
    crops, side = np.empty((len(planes), *grids.shape[:3]), np.float32), grids.shape[2]
    for start in range(0, len(grids), _MAX_CROPS_PER_REMAP):
        part = slice(start, start + _MAX_CROPS_PER_REMAP)
        places = grids[part].reshape(-1, side, 2)
        for plane, out in zip(planes, crops[:, part], strict=True):
            cv2.remap(
                plane, places, None, cv2.INTER_LINEAR, out.reshape(-1, side), borderValue=(np.nan,)
            )
    return crops.swapaxes(0, 1)


def cut_looks(
    intensity: Array, coarse: Array, level: float, candidates: Array, margin: int = 0
) -> Array:
    """Appearance crops (N, 2, LOOK_SIDE, LOOK_SIDE): a close-up and its context.

    Values are in clutter levels above the background. The `coarse` image may extend `margin` pixels
    beyond the full-resolution one on each side.
    """
    centres, _ = _placement(candidates)
    cells = np.maximum(candidates[:, SIZE].max(1) / LOOK_CELLS, 1)
    in_coarse = (centres + margin - (COARSE - 1) / 2) / COARSE
    wider = (cells + (COARSE - 1) * np.sqrt(cells)) / COARSE
    close = cut_planes([intensity], _grids(centres, cells, LOOK_SIDE))
    if (large := cells > 0.7 * COARSE).any():  # thin parts would alias at full resolution
        grids = _grids(in_coarse[large], cells[large] / COARSE, LOOK_SIDE)
        close[large] = cut_planes([coarse], grids)
    looks = np.concatenate([close, cut_planes([coarse], _grids(in_coarse, wider, LOOK_SIDE))], 1)
    ordered = np.sort(close[:, 0, ::4, ::4].reshape(len(close), -1))  # NaN sorts last
    median = ordered[np.arange(len(close)), np.isfinite(ordered).sum(1) // 2]
    looks -= median[:, None, None, None]
    looks /= np.float32(level)
    return looks.clip(-5000, 5000, out=looks)


def facts_of(candidates: Array) -> Array:
    return np.column_stack([candidates[:, SIGN], np.log(_placement(candidates)[1])]).astype("f4")


def encode_boxes(boxes: Array, candidates: Array) -> Array:
    centres, cells = _placement(candidates)
    shift = (boxes[:, :2] - centres) / (2 * cells[:, None])
    return np.hstack([shift, np.log(boxes[:, 2:4] / (6 * cells[:, None]))])


def decode_boxes(codes: Array, candidates: Array) -> Array:
    centres, cells = _placement(candidates)
    sizes = 6 * cells[:, None] * np.exp(codes[:, 2:].clip(-2, 2))
    return np.hstack([centres + 2 * cells[:, None] * codes[:, :2], sizes])


def _grids(centres: Array, steps: Array, side: int) -> Array:
    along = steps[:, None, None] * (np.arange(side) - side // 2) + centres[:, :, None]
    grids = np.empty((len(centres), side, side, 2), np.float32)
    grids[..., 0], grids[..., 1] = along[:, 0, None], along[:, 1, :, None]
    return grids


def _placement(candidates: Array) -> tuple[Array, Array]:
    """Each crop's centre and pixels per cell. Whole-pixel centres avoid blurring a small target."""
    return np.rint(candidates[:, XY]), np.maximum(candidates[:, SIZE].max(1) / TARGET_CELLS, 1)
