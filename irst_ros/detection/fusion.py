"""From the two stages' logits to one calibrated verdict on each candidate."""

import math
from typing import NamedTuple

import numpy as np

from irst_ros.arrays import Array
from irst_ros.tracking.measurements import TARGET

# The weights of the verifier's and the proposer's logits, and a bias, as chosen on validation.
MOVING = 1.0, 0.2, -0.5
AIRBORNE = 0.45, 0.9, 0.5
MIN_PROPOSED, COLD_MOVING, COLD_AT_REST = -3.0, -0.75, -2.0
COLD_PRIOR = 2.0
"""Cold targets are rare. With what the networks have learnt of that, it costs them this much."""
EDGE_PIXELS, AT_EDGE = 12.0, -1.5
"""This near the frame's edge, a roof that comes into view can look as if it moved."""
PROPOSED_PIXELS, PROPOSER_PENALTY = (3, 6, 30, 50), 1.5
"""The proposer misses faint points, and sees only parts of a wide object. Between these sizes it is
reliable, so its doubt that something moves counts this much more."""
CODEC_LEVELS, CLEAR_LEVELS = 10.5, 64.0
"""In 8-bit video, specks of the first contrast come from the codec, insects and dust. Nine in ten
of the training footage's targets exceed the second."""


class ScoredCandidates(NamedTuple):
    rows: Array
    """x, y, width, height, sign, and the log-odds of a target or of an object of a class."""
    cues: Array
    """(N, 2): the log-odds that it moves against the scenery, and that it looks like a flyer."""
    kinds: list[str]

    @classmethod
    def unverified(cls, candidates: Array, log_odds: Array) -> "ScoredCandidates":
        rows = np.column_stack([candidates[:, :5], log_odds])
        return cls(rows, np.column_stack([log_odds, log_odds]), [TARGET] * len(rows))

    @classmethod
    def none(cls) -> "ScoredCandidates":
        return cls(np.empty((0, 6)), np.empty((0, 2)), [])

    def only(self, index: Array) -> "ScoredCandidates":
        kinds = np.array(self.kinds, object)[index].tolist()
        return ScoredCandidates(self.rows[index], self.cues[index], kinds)

    def joined(self, other: "ScoredCandidates") -> "ScoredCandidates":
        rows, cues = np.vstack([self.rows, other.rows]), np.vstack([self.cues, other.cues])
        return ScoredCandidates(rows, cues, self.kinds + other.kinds)


def fuse(
    boxes: Array, signs: Array, outputs: Array, proposed: Array, shape: tuple[int, ...]
) -> ScoredCandidates:
    """`outputs` are the verifier's logits of moving and of a flyer. `proposed` has one logit."""
    size, target, is_cold = boxes[:, 2:].max(1), proposed.clip(MIN_PROPOSED, None), signs < 0
    penalty = (
        PROPOSER_PENALTY * np.interp(size, PROPOSED_PIXELS, (0, 1, 1, 0)) * target.clip(None, 0)
    )
    moving = _weighted(MOVING, outputs[:, 0], target) + penalty + COLD_MOVING * is_cold
    room = np.minimum(boxes[:, :2], np.subtract(shape[::-1], 1) - boxes[:, :2]).min(1)
    moving += AT_EDGE * (room < EDGE_PIXELS)
    proposer_weight = np.interp(size, PROPOSED_PIXELS, (1, 1, 1, 0))
    airborne = _weighted(AIRBORNE, outputs[:, 1], proposer_weight * target) + COLD_AT_REST * is_cold
    cues = np.column_stack([moving, airborne])
    rows = np.column_stack([boxes, signs, cues.max(1)])
    return ScoredCandidates(rows, cues, [TARGET] * len(rows))


def penalise_low_contrast(log_odds: float, moving: float, levels: float) -> float:
    """The log-odds for an object of that contrast in an 8-bit picture.

    The networks judge contrast against the noise, and a codec leaves none on a plain sky.
    """
    levels = max(levels, 0.5)
    at_rest = log_odds + 1.5 * min(math.log(levels / CLEAR_LEVELS), 0)
    return float(min(max(moving, at_rest), 4 * math.log(levels / CODEC_LEVELS)))


def _weighted(weights: tuple[float, float, float], verified: Array, proposed: Array) -> Array:
    return weights[0] * verified + weights[1] * proposed + weights[2]
