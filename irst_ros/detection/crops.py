"""What the verifier sees of a candidate, and what its answer means. Training shares this.

A candidate is a row of x, y, width, height and sign: 1 for hot, and -1 for cold.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.conditioning import COARSE

SIDE = 24
TARGET_CELLS = 12
"""A larger candidate is shrunk to this."""
BATCH = 8
_OFFSETS = np.stack(np.meshgrid(*[np.arange(SIDE, dtype=np.float32) - SIDE // 2] * 2), 2)
# OpenCV's remap takes fewer than 2**15 rows.
_MOST_AT_ONCE = 2**15 // (2 * SIDE) - 1


def crop_grids(candidates: Array) -> Array:
    """The pixels (N, 2 × SIDE, SIDE, 2) that are sampled: close above, and around below."""
    centres, cells = _placement(candidates)
    scales = np.column_stack([cells, cells + COARSE - 1]).astype(np.float32)
    grids = scales[:, :, None, None, None] * _OFFSETS
    for axis in (0, 1):
        grids[..., axis] += centres[:, axis, None, None, None].astype(np.float32)
    return grids.reshape(-1, 2 * SIDE, SIDE, 2)


def cut_planes(planes: Sequence[Array] | Array, grids: Array) -> Array:
    """Crops (N, planes, rows, columns); NaN beyond the frame."""
    crops = np.empty((len(planes), *grids.shape[:3]), np.float32)
    for start in range(0, len(grids), _MOST_AT_ONCE):
        part = slice(start, start + _MOST_AT_ONCE)
        places = grids[part].reshape(-1, SIDE, 2)
        for plane, out in zip(planes, crops[:, part], strict=True):
            cv2.remap(
                plane, places, None, cv2.INTER_LINEAR, out.reshape(-1, SIDE), borderValue=(np.nan,)
            )
    return crops.swapaxes(0, 1)


def cut_intensity(intensity: Array, coarse: Array, level: float, grids: Array) -> Array:
    """Crops (N, 1, 2 × SIDE, SIDE) in clutter levels, each about its own mean."""
    close = cut_planes([intensity], grids[:, :SIDE])
    around = cut_planes([coarse], (grids[:, SIDE:] - (COARSE - 1) / 2) / COARSE)
    both = np.concatenate([close, around], 1)
    seen = np.isfinite(both)
    means = np.where(seen, both, 0).sum((2, 3)) / np.maximum(seen.sum((2, 3)), 1)
    both -= means[..., None, None].astype(np.float32)
    return (both / np.float32(level)).clip(-5000, 5000).reshape(-1, 1, 2 * SIDE, SIDE)


def facts_of(candidates: Array) -> Array:
    return np.column_stack([candidates[:, 4], np.log(_placement(candidates)[1])]).astype("f4")


def encode_boxes(boxes: Array, candidates: Array) -> Array:
    centres, cells = _placement(candidates)
    shift = (boxes[:, :2] - centres) / (2 * cells[:, None])
    return np.hstack([shift, np.log(boxes[:, 2:4] / (6 * cells[:, None]))])


def decode_boxes(codes: Array, candidates: Array) -> Array:
    centres, cells = _placement(candidates)
    sizes = 6 * cells[:, None] * np.exp(codes[:, 2:].clip(-2, 2))
    return np.hstack([centres + 2 * cells[:, None] * codes[:, :2], sizes])


def _placement(candidates: Array) -> tuple[Array, Array]:
    """Centred on a whole pixel, a small target is copied and not blurred by interpolation."""
    return np.rint(candidates[:, :2]), np.maximum(candidates[:, 2:4].max(1) / TARGET_CELLS, 1)
