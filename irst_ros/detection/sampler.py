"""Adaptive frame sampling by mutual information (the detector paper, section 3.1)."""

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.settings import Sampling

BINS = 32


def mutual_information(first: Array, second: Array) -> float:
    """Eq. 1, in nats, between two 8-bit images."""
    joint = cv2.calcHist([first, second], [0, 1], None, [BINS, BINS], [0, 256, 0, 256])
    joint = joint / first.size
    return _entropy(joint.sum(0)) + _entropy(joint.sum(1)) - _entropy(joint)


def sample_frames(
    information: Array,
    count: int,
    rng: np.random.Generator | None = None,
    method: Sampling = "adaptive",
) -> list[int]:
    """Chooses `count` frames of a window, oldest first. The last is always the newest frame.

    `information[t]` is the mutual information of frames t and t + 1. The cumulative motion is split
    into equal segments. Each pick is the middle of its segment, or with `rng` a random point in it.
    """
    newest = len(information)
    if newest == 0:
        return [0] * count
    if method == "random":
        # Seeded by the window, so that results are reproducible.
        rng = rng or np.random.default_rng(list(information.tobytes()))
        return [*sorted(rng.choice(newest, count - 1, newest < count - 1).tolist()), newest]
    if method == "uniform":
        information, rng = np.zeros(newest), None
    # Eq. 6. The small floor makes equal scores sample uniformly.
    motion = information.max() - information + 1e-6
    cumulative = np.concatenate([[0], np.cumsum(motion[:-1])]) / motion.sum()  # Eq. 7 and 8
    place = 0.5 if rng is None else rng.random(count - 1)
    levels = (np.arange(count - 1) + place) / count
    return [*np.abs(cumulative - levels[:, None]).argmin(1).tolist(), newest]


def _entropy(probabilities: Array) -> float:
    occurring = probabilities[probabilities > 0]
    return -float(occurring @ np.log(occurring))
