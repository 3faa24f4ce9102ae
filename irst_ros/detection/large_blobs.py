"""Candidates that are too large for the proposer, which sees only their outline."""

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.conditioning import COARSE

SIZES = (56, 112)
"""In pixels. The verifier corrects a size that is wrong by a factor of two."""
SIGMA = 1.5
NEIGHBOURS = np.ones((5, 5), np.uint8)


def large_candidates(coarse: Array, count: int) -> Array:
    """Rows of x, y, width, height and sign: the strongest round blobs of each size.

    The blob measure is the Hessian's determinant, which is small along edges such as a horizon.
    """
    rows, cell = [np.empty((0, 5))], COARSE
    picture: Array = coarse - np.float32(cv2.mean(coarse)[0])
    for size in SIZES:
        picture, cell = cv2.pyrDown(picture), 2 * cell
        if min(picture.shape) < 8:
            break
        smooth = cv2.GaussianBlur(picture, (7, 7), SIGMA)
        xx, yy = (cv2.Sobel(smooth, -1, 2 - k, k, ksize=1) for k in (0, 2))
        blobness = xx * yy - (cv2.Sobel(smooth, -1, 1, 1) / 4) ** 2
        blobness[[0, -1]] = blobness[:, [0, -1]] = 0  # the mirrored border turns edges into blobs
        y, x = np.nonzero((blobness >= cv2.dilate(blobness, NEIGHBOURS)) & (blobness > 0))
        best = np.argsort(-blobness[y, x])[:count]
        y, x = y[best], x[best]
        places = cell * np.column_stack([x, y]) + (COARSE - 1) / 2
        rows.append(np.column_stack([places, np.full((len(x), 2), size), -np.sign(xx[y, x])]))
    return np.vstack(rows)
