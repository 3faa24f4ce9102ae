"""One track's internal state. Users get a `Track`, which `report.py` makes from it."""

import math
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from irst_ros.arrays import Array
from irst_ros.tracking import constants as c
from irst_ros.tracking.kalman import MotionFilter, Rows
from irst_ros.tracking.measurements import TARGET, Measurement, Roi, Step
from irst_ros.tracking.tracks import TrackState


@dataclass(eq=False)
class Hypothesis:
    id: int
    filter: MotionFilter
    latest: Measurement
    width: float
    height: float
    polarity: float
    """From -1 for cold to 1 for hot: a running mean of its measurements' signs."""
    state: TrackState = TrackState.TENTATIVE
    score: float = 0.0
    """The track score: the sequential log-likelihood ratio of a target against clutter."""
    llr: float = 0.0
    """The latest measurement's log-likelihood ratio, which was added to the score."""
    margin: float = 0.0
    """That measurement's log-odds above the threshold."""
    recent_margin: float = 0.0
    """A running mean of `margin`. A missed frame counts as a weak measurement."""
    confidence: float = 0.0
    """The probability that a target is at this position now."""
    age: float = 0.0
    time_since_update: float = 0.0
    """Seconds since the latest measurement."""
    unregistered_seconds: float = 0.0
    """The part of that time in which the camera's motion was unknown, so it may have slewed."""
    time_since_clear: float = 0.0
    """Seconds since it was last clearly detected in more than a single frame."""
    clear_seconds: float = 0.0
    """The total time for which it was clearly detected. Time at rest counts less."""
    rest_seconds: float = 0.0
    """The time for which it has been detected at rest at this position."""
    movement: float = 0.0
    """From 0 to 1: how certain it is that it moves relative to all nearby background."""
    background_flow: Array | float = 0.0
    """A running mean of its measurements' `background_flow`."""
    start_pixel: tuple[float, float] | None = None
    """The pixel where it started, or None once it has been measured elsewhere.

    The filter's position cannot be used for this, because camera motion moves it.
    """
    hits: int = 1
    is_occluded: bool = False
    """Whether it is hidden behind another track's target."""
    is_shared: bool = False
    """Whether its latest measurement includes an occluded target."""
    locked: bool = False
    kinds: Counter[str] = field(default_factory=Counter)

    @classmethod
    def starting_at(cls, track_id: int, first: Measurement) -> "Hypothesis":
        motion = MotionFilter(first.x, first.y, first.variance)
        track = cls(track_id, motion, first, first.width, first.height, first.sign / 4)
        track.start_pixel = first.x, first.y
        track.kinds[first.kind] += 1
        return track

    @property
    def size(self) -> float:
        return max(self.width, self.height)

    @property
    def sign(self) -> int:
        """The smoothed polarity, so that one measurement of a dark halo does not flip it."""
        return -1 if self.polarity < 0 else 1

    @property
    def kind(self) -> str:
        """Its class, if a third of its measurements had one.

        The others may be plain moving targets.
        """
        named = (kind for kind, n in self.kinds.most_common() if 3 * n > self.hits)
        return next((kind for kind in named if kind != TARGET), TARGET)

    @property
    def is_established(self) -> bool:
        return self.state in (TrackState.CONFIRMED, TrackState.COASTING)

    @property
    def is_transient(self) -> bool:
        """Whether it started above the threshold, and no similar measurement followed."""
        return (self.hits == 1 and self.margin > 0) or (
            self.hits == 2 and self.margin < -c.CLEAR_MARGIN
        )

    @property
    def maturity(self) -> float:
        """Rises from 0 to 1 with `clear_seconds`."""
        return -math.expm1(-self.clear_seconds / c.MATURITY_SECONDS)

    @property
    def trust(self) -> float:
        """From 0 to 1: how far a template match may replace a detection.

        A target that stops is still detected for a while, because the reference frames do not show
        it at that position. A track that drifts onto clutter is not. A large target's template is
        detailed enough to be trusted until the detector clearly rejects the target.
        """
        is_wide = self.size >= c.WIDE_PIXELS and self.margin > -2 * c.CLEAR_MARGIN
        is_there = max(self.movement, -math.expm1(-self.rest_seconds / c.REST_SECONDS), is_wide)
        return self.maturity * is_there

    @property
    def fixed_to_sensor(self) -> float:
        """From 0 to 1: how certain it is that it stays on one pixel while the scene moves."""
        shown = self.movement * min(self.age / c.FLOW_SECONDS, 1)
        return max(shown, c.FIXED_AT_REST) if self.start_pixel else 0.0

    @property
    def coast_factor(self) -> float:
        """The multiple of `tracker.coast_seconds` for which it may coast."""
        return min(max(self.clear_seconds / c.COAST_FACTOR_SECONDS, 1), c.MAX_COAST_FACTOR)

    def has_left(self, shape: tuple[int, ...]) -> bool:
        """Whether it is certainly outside the image, or was just missed at the image's edge."""
        x, y = self.filter.x + 0.5, self.filter.y + 0.5
        room, deviation = min(x, y, shape[1] - x, shape[0] - y), self.filter.position_variance**0.5
        is_lost = self.time_since_update > 0 or self.margin < -c.CLEAR_MARGIN
        return room + deviation < is_lost * c.POINT_PIXELS

    def has_part(self, found: Measurement) -> bool:
        """Whether the measurement is a small part of this target, such as a motor or a leg."""
        distance = math.dist((found.x, found.y), (self.filter.x, self.filter.y))
        return 3 * found.size < self.size and distance < 0.6 * self.size

    def roi(self) -> Roi:
        return Roi(
            self.id,
            self.latest.serial,
            self.filter.x,
            self.filter.y,
            self.filter.position_variance + self.latest.variance,
            self.width,
            self.height,
            self.sign,
            self.maturity,
            is_confirmed=self.is_established,
            is_locked=self.locked,
            is_clear=self.state == TrackState.CONFIRMED and self.margin > c.CLEAR_MARGIN,
            is_missing=self.state == TrackState.COASTING,
        )

    def predict(self, step: Step, to_current: Rows) -> None:
        drift = c.DRIFT_SPEED * step.shape[1] * c.CORRELATION_SECONDS
        variance = (
            (step.error**2 + step.uncertainty * drift**2) * step.seconds / c.CORRELATION_SECONDS
        )
        self.filter.predict(step.seconds, self.size, to_current, variance)
        self.age += step.seconds
        self.time_since_update += step.seconds
        self.unregistered_seconds += step.seconds * step.uncertainty

    def correct(self, found: Measurement, seconds: float, shared_with: float) -> None:
        """`shared_with` is the distance to an occluded target in the same measurement, or 0."""
        # Inflate the variance of a measurement that may be clutter.
        variance = found.variance * (1 + min(math.exp(-self.llr), 8)) + 4 * shared_with**2
        chance = 1 / (1 + math.exp(-self.llr - c.WEAK_LLR))
        self.filter.correct(found.x, found.y, variance, chance)
        self.is_shared = shared_with > 0
        if not self.is_shared:
            rate = 1 - math.exp(-seconds / c.SIZE_SECONDS)
            self.width += rate * (found.width - self.width)
            self.height += rate * (found.height - self.height)
        belief = 1 / (1 + math.exp(-self.margin))
        rate = -math.expm1(-belief * seconds / c.POLARITY_SECONDS)
        self.polarity += rate * (found.sign - self.polarity)
        self._update_movement(found, seconds)
        if self.start_pixel and math.dist(self.start_pixel, (found.x, found.y)) > c.FIXED_PIXELS:
            self.start_pixel = None
        self.clear_seconds += (
            seconds * max(self.movement, c.HOVERING_WEIGHT) * (self.margin > c.CLEAR_MARGIN)
        )
        self.rest_seconds *= math.exp(-seconds * self.movement**2 / c.LEAVING_SECONDS)
        self.rest_seconds += seconds * (1 - self.movement) * (self.margin > 0)
        self.latest = found
        self.time_since_update = self.unregistered_seconds = 0.0
        self.hits += 1
        self.kinds[found.kind] += 1

    def update_margin(self, seconds: float) -> None:
        margin = -3.0 if self.time_since_update else min(max(self.margin, -3), 4)
        rate = max(-math.expm1(-seconds / c.RECENT_SECONDS), seconds / (self.age + seconds))
        self.recent_margin += rate * (margin - self.recent_margin)
        is_clear = margin > c.CLEAR_MARGIN and self.recent_margin > 0
        self.time_since_clear = 0.0 if is_clear else self.time_since_clear + seconds

    def _update_movement(self, found: Measurement, seconds: float) -> None:
        rate = max(-math.expm1(-seconds / c.FLOW_SECONDS), 1 / self.hits)
        self.background_flow = self.background_flow + rate * (
            found.background_flow - self.background_flow
        )
        velocity = np.array([[self.filter.vx, self.filter.vy]])
        speed = min(
            np.square(velocity).sum(), np.square(velocity - self.background_flow).sum(1).min()
        )
        rest = (c.MOVING_SIZES * max(self.size, c.POINT_PIXELS)) ** 2
        self.movement = float(speed / (speed + rest + 0.1 * self.filter.velocity_variance))
