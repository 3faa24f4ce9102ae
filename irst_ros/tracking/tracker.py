"""The set of tracks, frame by frame: associate, update, delete and initiate."""

import copy
import itertools
import logging
import math
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.settings import Settings
from irst_ros.tracking import association, lock
from irst_ros.tracking import constants as c
from irst_ros.tracking.groups import split_groups
from irst_ros.tracking.hypothesis import Hypothesis
from irst_ros.tracking.measurements import TARGET, Measurement, Roi, Scan, Step
from irst_ros.tracking.score import (
    ScoreModel,
    log_odds,
    measurement_features,
    track_features,
)
from irst_ros.tracking.tracks import TrackState

logger = logging.getLogger(__name__)


class Tracker:
    def __init__(self, settings: Settings, model: ScoreModel | None = None) -> None:
        self.settings, self._model = settings, model or ScoreModel.bundled()
        self.tracks: list[Hypothesis] = []
        self._ids, self._has_warned = itertools.count(1), False
        self._ended: list[Hypothesis] = []
        self._clutter = 0.0
        """The rate of one-frame clutter: tracks per frame that had only their first measurement."""
        self.layers: Array | float = 0.0
        """A running mean of the scans' `layers`."""

    def replay(self, scan: Scan) -> list[Hypothesis]:
        self.predict(scan.step)
        return self.update(scan)

    def predict(self, step: Step) -> list[Roi]:
        to_current = step.to_current.tolist()
        for track in self.tracks:
            track.predict(step, to_current)
            if track.locked and track.state == TrackState.COASTING:  # it may be anywhere now
                track.unregistered_seconds = max(
                    track.unregistered_seconds, track.time_since_update / 4
                )
        return [track.roi() for track in self.tracks]

    def update(self, scan: Scan) -> list[Hypothesis]:
        """Returns the tracks after this frame, including those that ended in it."""
        step, found = scan.step, split_groups(self.tracks, scan.measurements)
        rate = -math.expm1(-step.seconds / c.FLOW_SECONDS)
        self.layers = self.layers + rate * (scan.layers - self.layers)
        threshold = logit(self.settings.detector.threshold)
        margins = self._model.gain * (np.array([m.log_odds for m in found]) - threshold)
        taken = self._associate_and_update(step, found, margins)
        self._delete(step)
        self._initiate(step, [(m, margins[k]) for k, m in enumerate(found) if k not in taken])
        self._update_states(step)
        self._recover_lock(step)
        tracks = [*self.take_ended(), *self.tracks]
        if self.settings.tracker.mode == "none":
            self.tracks = []
        return tracks

    def end_all(self) -> None:
        self._end(self.tracks)
        self._clutter = self.layers = 0.0

    def take_ended(self) -> list[Hypothesis]:
        ended, self._ended = self._ended, []
        return ended

    def new_id(self) -> int:
        return next(self._ids)

    def lock(self, track_id: int, at: Measurement | None = None) -> Hypothesis:
        """Locks on a track. If a measurement is given, a new track starts `at` it."""
        if at is not None:
            self.tracks.append(Hypothesis.starting_at(track_id, at))
        if (track := next((t for t in self.tracks if t.id == track_id), None)) is None:
            raise InputError(f"cannot lock on track {track_id}: there is no such track now")
        self.unlock()
        track.locked, track.score = True, c.MAX_SCORE
        track.state = max(track.state, TrackState.CONFIRMED)
        return track

    def unlock(self) -> None:
        for track in self.tracks:
            track.locked = False

    def _associate_and_update(
        self, step: Step, found: list[Measurement], margins: Array
    ) -> set[int]:
        tracks = self.tracks
        pairs = association.compare(tracks, found, step.shape[1])
        clutter_odds = (
            math.log((self._clutter + 1e-3) / math.prod(step.shape)) + 4 - pairs.log_density
        )
        clutter_odds = np.minimum(clutter_odds, self._new_track_clutter_odds())
        features = measurement_features(margins, found, clutter_odds, tracks, pairs.similarity)
        llr = log_odds(self._model.llr, features)
        for row in (row for row, track in enumerate(tracks) if track.locked):
            llr[row] = lock.locked_llr(tracks[row], llr[row], pairs.similarity[row])
        gains = association.gains(tracks, pairs, llr, margins, math.prod(step.shape))
        matched = association.assign(gains, lock.ranks(tracks))
        occluded = self._mark_occluded(pairs.distance, matched, found)
        for row, track in enumerate(tracks):
            if (column := matched.get(row)) is None:
                self._add_to_score(track, step, -math.inf)
                continue
            track.llr, track.margin = float(llr[row, column]), float(margins[column])
            track.correct(found[column], step.seconds, occluded.get(column, 0.0))
            self._add_to_score(track, step, track.llr)
        return set(matched.values())

    def _mark_occluded(
        self, distances: Array, matched: dict[int, int], found: list[Measurement]
    ) -> dict[int, float]:
        """Marks the tracks that have merged into another track's measurement.

        Returns the distance to the occluded track, by the measurement's index.
        """
        occluded, taken = {}, sorted(k for k in matched.values() if found[k].kind == TARGET)
        for row, track in enumerate(self.tracks):
            track.is_occluded = False
            if taken and row not in matched and track.score > c.MAX_SCORE / 2:
                nearest = taken[distances[row, taken].argmin()]
                if distances[row, nearest] < c.POINT_PIXELS + found[nearest].size / 2:
                    track.is_occluded, occluded[nearest] = True, 1 + float(distances[row, nearest])
        return occluded

    def _add_to_score(self, track: Hypothesis, step: Step, llr: float) -> None:
        """A weak measurement never costs more than a missed one."""
        seconds = min(step.seconds, c.MAX_STEP_SECONDS)
        weight = seconds / c.CORRELATION_SECONDS
        miss = -c.MAX_SCORE * seconds / (self.settings.tracker.coast_seconds * track.coast_factor)
        if track.state == TrackState.TENTATIVE:
            track.score *= math.exp(-seconds / c.TENTATIVE_SECONDS)
            miss = -c.TENTATIVE_MISS * weight
        track.score = min(track.score + max(weight * llr, miss), c.MAX_SCORE)

    def _delete(self, step: Step) -> None:
        over, lone = [], sum(t.is_transient and t.age == step.seconds for t in self.tracks)
        for track in self.tracks:
            if track.locked:
                track.score = max(track.score, c.MAX_SCORE / 2)
                is_over = (
                    track.time_since_update
                    > c.LOCK_COAST_FACTOR * self.settings.tracker.coast_seconds
                )
            else:
                floor = c.MIN_TENTATIVE_SCORE if track.state == TrackState.TENTATIVE else 0
                is_over = track.score < floor or track.has_left(step.shape)
            if is_over:
                over.append(track)
        self._end(over)
        self._clutter += (lone - self._clutter) * -math.expm1(-step.seconds / c.CLUTTER_SECONDS)

    def _initiate(self, step: Step, unmatched: list[tuple[Measurement, float]]) -> None:
        settings = self.settings.tracker
        margins = np.array([margin for _, margin in unmatched])
        features = measurement_features(
            margins, [m for m, _ in unmatched], self._new_track_clutter_odds()
        )
        llr = log_odds(self._model.llr, features)
        floor = 0 if settings.mode == "none" else -c.START_MARGIN
        bodies = [
            track for track in self.tracks if track.is_established and not track.time_since_update
        ]
        for index in np.flatnonzero(margins > floor).tolist():
            if any(track.has_part(unmatched[index][0]) for track in bodies):
                continue
            track = Hypothesis.starting_at(self.new_id(), unmatched[index][0])
            track.score = track.llr = float(llr[index])
            track.margin = float(margins[index])
            self.tracks.append(track)
        if len(self.tracks) > settings.max_tracks:
            if not self._has_warned:
                logger.warning(
                    "more than %d tracks (tracker.max_tracks); keeping the strongest",
                    settings.max_tracks,
                )
            self._has_warned = True
            ranked = sorted(self.tracks, key=lambda t: (t.locked, t.score))
            self._end(ranked[: -settings.max_tracks])

    def _update_states(self, step: Step) -> None:
        settings = self.settings.tracker
        for track in self.tracks:
            track.update_margin(step.seconds)
        features = track_features(self.tracks, self.layers)
        confidences = expit(log_odds(self._model.confidence, features))
        for track, confidence in zip(self.tracks, confidences.tolist(), strict=True):
            track.confidence = confidence
            if settings.mode == "none":
                track.state, track.confidence = TrackState.CONFIRMED, expit(track.latest.log_odds)
            elif track.is_established or track.score >= settings.confirm_evidence:
                if not track.time_since_update and (confidence > 0.5 or track.locked):
                    track.state = TrackState.CONFIRMED
                elif track.is_established:
                    track.state = TrackState.COASTING

    def _recover_lock(self, step: Step) -> None:
        locked = next((track for track in self.tracks if track.locked), None)
        if locked and (replacement := lock.successor(locked, self.tracks, step.shape[1])):
            self.tracks[self.tracks.index(locked)] = replace(
                copy.deepcopy(replacement),
                id=locked.id,
                age=locked.age,
                clear_seconds=locked.clear_seconds,
                locked=True,
            )
            self._end([replacement])

    def _new_track_clutter_odds(self) -> float:
        return math.log(c.TRANSIENT_ODDS * self._clutter + 1e-3)

    def _end(self, tracks: list[Hypothesis]) -> None:
        for track in tracks:
            if track.locked:
                logger.warning("the lock on track %d has ended", track.id)
            track.state = TrackState.LOST
        self._ended += tracks
        self.tracks = [track for track in self.tracks if track.state != TrackState.LOST]
