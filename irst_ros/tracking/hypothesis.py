"""One track's inner state, and the rules by which evidence confirms and ends it."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from irst_ros.arrays import Array
from irst_ros.imaging.blobs import has_hot_neighbour, signal_to_clutter
from irst_ros.settings import TrackerSettings
from irst_ros.tracking.appearance import Appearance
from irst_ros.tracking.crops import Region, region_around
from irst_ros.tracking.kalman import MotionFilter, Rows, carry
from irst_ros.tracking.response import Response
from irst_ros.tracking.tracks import TrackState

# Evidence is in log-odds above the detector's threshold.
MOST_EVIDENCE = 12.0
STRONGEST_SIGHTING, WORST_SIGHTING = 3.0, 1.5
# An object that stands far out of its surroundings is seldom part of them, unless it has neighbours
# like it, as a house has.
ISOLATED_RATIO, ISOLATION_BONUS = 20.0, 0.6
# At the edge of a moving picture, the network has seen neither an object's past nor its neighbours.
FRINGE_PENALTY = 1.0
# Peaks this strong are reported at once.
SURE_SIGHTING, SURE_IF_ISOLATED = 2.0, 0.7
TENTATIVE_MEMORY = 0.85
TENTATIVE_MISS = 1.0
MOVING_BONUS = 1.0
# A track that moves over the ground is not clutter, so it may live on weaker peaks. One at rest
# needs stronger ones.
MOVING_ALLOWANCE, RESTING_ALLOWANCE = 1.5, -0.6
MOVED_PIXELS = 2.5
RESTING_FRAMES = 60
LARGEST_AT_REST = 40.0
"""Anything wider that stays put is a fire or a roof."""
LOCK_PATIENCE = 3.0
# Two targets that merge give one peak between them, which would bend both tracks.
SHARED_DOUBT = 100.0
REPORTED_MISSES = 2


class Sighting(NamedTuple):
    x: float
    y: float
    width: float
    """Zero where only the attention tracker saw it."""
    height: float
    detector: float
    """The heatmap's log-odds there, less the threshold's."""
    match: float
    """What the attention tracker adds to that."""
    is_shared: bool = False
    """Another track's target is expected in the same spot."""


@dataclass
class Hypothesis:
    id: int
    filter: MotionFilter
    width: float
    height: float
    sign: int = 1
    state: TrackState = TrackState.TENTATIVE
    locked: bool = False
    evidence: float = 0.0
    strength: float = 0.0
    """The fused log-odds of recent sightings."""
    signal_to_clutter: float = 0.0
    is_isolated: bool = False
    age: float = 0.0
    misses: int = 0
    unseen: float = 0.0
    """Seconds since the last sighting."""
    appearance: Appearance | None = None
    response: Response | None = None
    searched: Region = field(init=False)
    _landmark: tuple[float, float] = field(init=False)
    _is_in_fringe: bool = False
    _resting_frames: int = 0
    _rest_after: int = 0

    def __post_init__(self) -> None:
        self._landmark = self.filter.x, self.filter.y
        self.searched = self.region()

    @property
    def size(self) -> float:
        return max(self.width, self.height)

    @property
    def sighting_variance(self) -> float:
        return (0.35 + self.size / 20) ** 2

    @property
    def is_moving(self) -> bool:
        return self._resting_frames < self._rest_after

    @property
    def is_established(self) -> bool:
        return self.locked or self.evidence > MOST_EVIDENCE / 2

    @property
    def is_reported(self) -> bool:
        """A coasting track is reported only while its prediction is still good to a pixel or so."""
        if self.state == TrackState.COASTING:
            return self.is_established and self.misses <= REPORTED_MISSES
        return self.state == TrackState.CONFIRMED

    def survey(self, intensity: Array, x: float, y: float, fringe: float) -> None:
        """Measure how the object at this place stands out.

        `fringe` is the width of the border in which the ground has only just come into view.
        """
        box, (rows, columns) = (x, y, self.width, self.height), intensity.shape
        clearance = min(x, y, columns - x, rows - y) - self.size / 2
        self._is_in_fringe = fringe > 0 and clearance < fringe
        self.signal_to_clutter = signal_to_clutter(intensity, box)
        if self.state == TrackState.TENTATIVE or not self.is_moving:
            with_halo = x, y, 1.5 * self.width, 1.5 * self.height
            stands_out = (
                self.signal_to_clutter > ISOLATED_RATIO
                or signal_to_clutter(intensity, with_halo) > ISOLATED_RATIO
            )
            self.is_isolated = stands_out and not (
                self._is_in_fringe or has_hot_neighbour(intensity, box, self.sign)
            )

    def region(self) -> Region:
        return region_around(self.filter.x, self.filter.y, self.size, self.sign)

    def predict(self, interval: float, to_current: Rows, camera_variance: float) -> None:
        self.filter.predict(interval, to_current, camera_variance)
        self._landmark = carry(to_current, *self._landmark)
        self.age += interval
        self.searched, self.response = self.region(), None

    def see(self, sighting: Sighting, settings: TrackerSettings) -> None:
        doubt = 1 if self.locked else 1 + max(-sighting.detector, 0)
        doubt *= SHARED_DOUBT if sighting.is_shared else 1
        self.filter.correct(sighting.x, sighting.y, self.sighting_variance * doubt)
        self.misses, self.unseen = 0, 0.0
        self._note_movement()
        if sighting.width and sighting.detector > -1 and not sighting.is_shared:
            self.width += 0.3 * (sighting.width - self.width)
            self.height += 0.3 * (sighting.height - self.height)
        heard = max(sighting.detector, 0) if self.locked else sighting.detector
        self.strength += 0.5 * (heard + sighting.match - self.strength)
        if self.state == TrackState.TENTATIVE:
            self.gather(sighting.detector, settings)
            return
        strength = min(sighting.detector, STRONGEST_SIGHTING)
        # Clutter matches its own template perfectly, so at rest a match is no evidence.
        if self.is_moving:
            strength += MOVING_ALLOWANCE + sighting.match
        else:
            strength += (
                RESTING_ALLOWANCE + 2 * ISOLATION_BONUS * self.is_isolated + min(sighting.match, 0)
            )
        self.evidence = min(self.evidence + max(strength, -WORST_SIGHTING), MOST_EVIDENCE)
        self.state = TrackState.CONFIRMED if self.evidence > 0 or self.locked else TrackState.LOST
        self.evidence = max(self.evidence, 0)

    def miss(self, seconds: float, settings: TrackerSettings) -> None:
        self.misses += 1
        self.unseen += seconds
        self.strength -= 0.5
        if self.state == TrackState.TENTATIVE:
            self.evidence -= TENTATIVE_MISS
            self._judge_tentative(settings)
            return
        self.evidence -= MOST_EVIDENCE * seconds / settings.coast_seconds
        patient = self.locked and self.unseen < LOCK_PATIENCE * settings.coast_seconds
        self.state = TrackState.COASTING if self.evidence > 0 or patient else TrackState.LOST

    def gather(self, detector: float, settings: TrackerSettings) -> None:
        """Add a peak to a tentative track's evidence."""
        at_rest = ISOLATION_BONUS * self.is_isolated - FRINGE_PENALTY * self._is_in_fringe
        bonus = MOVING_BONUS if self.is_moving else at_rest
        self.evidence = TENTATIVE_MEMORY * self.evidence + min(detector + bonus, STRONGEST_SIGHTING)
        if detector >= (SURE_IF_ISOLATED if self.is_isolated else SURE_SIGHTING):
            self.evidence = max(self.evidence, settings.confirm_evidence)
        self._judge_tentative(settings)

    def _judge_tentative(self, settings: TrackerSettings) -> None:
        could_be_target = self.size < LARGEST_AT_REST or self.is_moving
        if self.evidence >= settings.confirm_evidence and not self.misses and could_be_target:
            self.state = TrackState.CONFIRMED
        elif self.evidence < -1:
            self.state = TrackState.LOST

    def _note_movement(self) -> None:
        here = self.filter.x, self.filter.y
        self._resting_frames += 1
        if math.dist(here, self._landmark) > MOVED_PIXELS + self.size / 4:
            # It has stopped once the next such stretch takes far longer than this one did.
            self._rest_after = min(3 * self._resting_frames + 6, RESTING_FRAMES)
            self._landmark, self._resting_frames = here, 0
