"""Caches the verifier's outputs, so that a clear case is not verified in every frame."""

import numpy as np

from irst_ros.arrays import Array
from irst_ros.detection.candidates import LOGIT, SIGN, SIZE, XY
from irst_ros.detection.crops import BATCH
from irst_ros.imaging.geometry import transform

HOLD_SECONDS = 0.25
CLEAR_CLUTTER, CLEAR_TARGET = -2.0, 2.0
"""An output between these log-odds is never reused."""
LOGIT_CHANGE, SIZE_RATIO = 1.2, 1.35
"""A candidate whose proposer logit or size has changed by more is verified again."""


class VerifierCache:
    """Entries follow their candidates from frame to frame."""

    def __init__(self) -> None:
        self._candidates = np.empty((0, 6))
        self._outputs = np.empty((0, 0))
        self._log_odds = self._ages = np.empty(0)

    def advance(self, to_current: Array, seconds: float) -> None:
        self._candidates[:, XY] = transform(to_current, self._candidates[:, XY])
        self._ages = self._ages + seconds

    def look_up(self, candidates: Array, is_urgent: Array) -> Array:
        """Each candidate's entry, or -1 if the verifier must run on it."""
        entries, old = np.full(len(candidates), -1), self._candidates
        if not len(old):
            return entries
        size, old_size = candidates[:, SIZE].max(1, keepdims=True), old[:, SIZE].max(1)
        distance = np.hypot(candidates[:, :1] - old[:, 0], candidates[:, 1:2] - old[:, 1])
        is_same = (
            (distance < 2 + size / 4)
            & (np.abs(np.log(size / old_size)) < np.log(SIZE_RATIO))
            & (candidates[:, SIGN, None] == old[:, SIGN])
            & (np.abs(candidates[:, LOGIT, None] - old[:, LOGIT]) < LOGIT_CHANGE)
            & (self._ages < HOLD_SECONDS)
        )
        found = np.flatnonzero(is_same.any(1) & ~is_urgent)
        entries[found] = np.where(is_same, distance, np.inf)[found].argmin(1)
        # Always verify a few cached targets again, oldest first. Other entries fill up the batch.
        is_target = self._log_odds[entries[found]] > 0
        order = np.lexsort((-self._ages[entries[found]], ~is_target))
        count = int(is_target.sum().clip(1, BATCH))
        count += -(len(candidates) - len(found) + count) % BATCH
        entries[found[order[:count]]] = -1
        return entries

    def outputs(self, entries: Array) -> Array:
        return self._outputs[entries]

    def keep(self, candidates: Array, entries: Array, outputs: Array, log_odds: Array) -> None:
        """Replace the entries by this frame's clear cases."""
        kept, ages, is_old = candidates.copy(), np.zeros(len(candidates)), entries >= 0
        # Otherwise small changes would accumulate.
        kept[is_old, 2:] = self._candidates[entries[is_old], 2:]
        ages[is_old] = self._ages[entries[is_old]]
        is_clear = (log_odds < CLEAR_CLUTTER) | (log_odds > CLEAR_TARGET)
        self._candidates, self._outputs = kept[is_clear], outputs[is_clear]
        self._log_odds, self._ages = log_odds[is_clear], ages[is_clear]
