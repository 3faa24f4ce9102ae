"""Converts camera timestamps, which may be missing or out of order, to frame intervals."""

import math

NOMINAL_INTERVAL = 1 / 30
MAX_STEP_BACK = 1.0
MAX_GAP = 5.0


class Clock:
    """Only differences between timestamps matter. An implausible timestamp is ignored."""

    def __init__(self) -> None:
        self.usual_interval = NOMINAL_INTERVAL
        self._first = self._latest = math.nan
        self._ticks = 0

    def has_jumped(self, stamp: float) -> bool:
        """Whether `stamp` starts a new sequence, as when a bag loops or after a long gap."""
        if not self._ticks:
            return False
        looped = stamp == self._first < self._latest
        max_gap = max(MAX_GAP, 4 * self.usual_interval)
        # Zero is a missing timestamp.
        far = stamp != 0 and not -MAX_STEP_BACK <= stamp - self._latest <= max_gap
        return looped or (far and math.isfinite(stamp) and self._ticks > 1)

    def tick(self, stamp: float) -> float:
        """Seconds since the previous frame."""
        if not math.isfinite(stamp) or (stamp == 0 and self._ticks):
            return self.usual_interval
        if not self._ticks:
            self._first = self._latest = stamp
            self._ticks = 1
            return self.usual_interval
        # Seconds since 1970 are exact to only 0.2 µs in a float. Rounding makes a bag and a folder
        # of the same frames give the same results.
        interval = round(stamp - self._latest, 5)
        if abs(interval) > 3600:  # the first timestamp was missing
            self._first = self._latest = stamp
        if not 0 < interval <= 3600:
            return self.usual_interval
        self._latest = stamp
        self.usual_interval += (interval - self.usual_interval) / min(self._ticks, 20)
        self._ticks += 1
        return interval
