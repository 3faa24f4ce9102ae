"""Combines the proposer's and the verifier's logits into one calibrated score per candidate."""

import math
from typing import NamedTuple

import numpy as np

from irst_ros.arrays import Array
from irst_ros.tracking.measurements import TARGET

# For each cue: the weights of the verifier's and the proposer's logits, and a bias. They were
# chosen on the validation set.
MOVING = 1.0, 0.2, -0.5
AIRBORNE = 0.45, 0.9, 0.5
MIN_PROPOSED, COLD_MOVING, COLD_AT_REST = -3.0, -0.75, -2.0
COLD_PRIOR = 2.0
"""The total penalty of a cold target in log-odds, including what the networks have learned."""
EDGE_PIXELS, AT_EDGE = 12.0, -1.5
"""Near the frame's edge, background that comes into view can look like a moving target."""
PROPOSED_PIXELS, PROPOSER_PENALTY = (3, 6, 30, 50), 1.5
"""The proposer is reliable between the two middle sizes, so its low logits count more there.

It misses smaller faint points, and sees only parts of a larger object.
"""
CODEC_LEVELS, CLEAR_LEVELS = 10.5, 64.0
"""Contrasts in 8-bit grey levels. Compression artefacts, insects and dust reach the first.

90% of the targets in the training footage exceed the second.
"""


class ScoredCandidates(NamedTuple):
    rows: Array
    """Candidate rows, whose `LOGIT` is the log-odds of a target or of an object of a class."""
    cues: Array
    """(N, 2): the log-odds of moving relative to the background, and of looking airborne."""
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
    """`outputs` are the verifier's logits, moving and airborne. `proposed` is the proposer's."""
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
    """Lowers the log-odds of an object with a contrast of few grey `levels` in an 8-bit image.

    The networks compare contrast with the noise, but a video codec removes the noise from clear
    sky.
    """
    levels = max(levels, 0.5)
    at_rest = log_odds + 1.5 * min(math.log(levels / CLEAR_LEVELS), 0)
    return float(min(max(moving, at_rest), 4 * math.log(levels / CODEC_LEVELS)))


def _weighted(weights: tuple[float, float, float], verified: Array, proposed: Array) -> Array:
    return weights[0] * verified + weights[1] * proposed + weights[2]
