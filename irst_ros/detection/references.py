"""Reference frames: the earlier frames that the networks compare with the newest one."""

import functools
from typing import Any, NamedTuple, TypeVar

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.detection.architecture import Architecture
from irst_ros.imaging.conditioning import COARSE
from irst_ros.imaging.geometry import warp

UNALIGNED_SECONDS = 1 / 3
RECENT_SECONDS = 0.12
"""The age of the reference that is aligned locally: parallax is still small then."""
Item = TypeVar("Item")


class Reference(NamedTuple):
    features: Any
    """The engine's cached features, or None if there is no such frame yet."""
    to_source: Array
    """The homography from the newest frame's pixels to this frame's."""
    flow: Array | None = None
    """A coarse optical flow field, applied before the homography."""


def in_order(
    architecture: Architecture,
    unaligned: Item,
    oldest: Item,
    sampled: list[Item],
    local: Item,
    recent: Item,
    previous: Item,
) -> list[Item]:
    """The references that this architecture takes. `local` is `recent`, aligned by flow too."""
    if not architecture.geometric:
        return sampled
    return [unaligned, oldest, *sampled, *[local, recent, previous] * architecture.has_verifier]


def align(source: Array, to_source: Array, flow: Array | None, out: Array) -> None:
    """Warps a plane onto the newest frame. Pixels outside the source become NaN."""
    size, unseen = out.shape[::-1], (np.nan,)
    if flow is not None:
        rows, columns = (COARSE * side for side in flow.shape[:2])
        places = cv2.perspectiveTransform(flow + _coarse_pixels(flow.shape[:2]), to_source)
        # Extrapolate beyond the border, so that upsampling does not flatten the field there.
        places = np.pad(places, ((1, 3), (1, 3), (0, 0)), "reflect", reflect_type="odd")
        places = cv2.resize(places, (columns + 4 * COARSE, rows + 4 * COARSE))
        places = places[COARSE : COARSE + size[1], COARSE : COARSE + size[0]]
        cv2.remap(source, places, None, cv2.INTER_LINEAR, out, borderValue=unseen)
    else:
        warp(source, to_source, out.shape, dst=out, borderValue=unseen)


@functools.lru_cache(4)
def _coarse_pixels(shape: tuple[int, ...]) -> Array:
    y, x = np.indices(shape, np.float32) * COARSE + np.float32((COARSE - 1) / 2)
    return np.dstack([x, y])
