"""Gives a recording's frames increasing times, even where the timestamps jump."""

from irst_ros.clock import Clock


class Timeline:
    def __init__(self) -> None:
        self._clock = Clock()
        self._seconds: float | None = None

    @property
    def usual_interval(self) -> float:
        return self._clock.usual_interval

    def place(self, stamp: float) -> float:
        """The next frame's seconds since the first. A jump takes the usual interval."""
        interval = self._clock.usual_interval
        if self._clock.has_jumped(stamp):
            self._clock = Clock()
            self._clock.tick(stamp)
        else:
            interval = self._clock.tick(stamp)
        self._seconds = 0.0 if self._seconds is None else self._seconds + interval
        return self._seconds
