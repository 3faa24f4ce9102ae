"""Turns candidates and tracks' ROIs into measurements. No pixels are used after this step."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from irst_ros.appearance.memory import AppearanceMemory
from irst_ros.appearance.response import Response
from irst_ros.arrays import Array
from irst_ros.detection.candidates import LOGIT, SIGN, SIZE, XY
from irst_ros.detection.detector import Detector
from irst_ros.detection.fusion import COLD_PRIOR, ScoredCandidates, penalise_low_contrast
from irst_ros.detection.heatmap import Heatmap
from irst_ros.detection.still_objects import LIKELY, merged
from irst_ros.errors import InputError
from irst_ros.imaging.blobs import contrast_and_clutter, object_at, prominence, tighten
from irst_ros.imaging.front_end import Picture
from irst_ros.settings import Settings
from irst_ros.tracking.constants import WIDE_PIXELS
from irst_ros.tracking.kalman import log_density
from irst_ros.tracking.measurements import TARGET, Measurement, Roi, Step, position_variance

NEUTRAL_MATCH = -2.0
"""A response at which a faint target and clutter are equally likely."""
UNSCORED, MIN_LOG_ODDS, MIN_BOX_LOG_ODDS = -12.0, -4.5, -1.5
"""Detector log-odds: the value with the detector off, the lowest kept, and the lowest with a usable
box.
"""
MIN_PROMINENCE = 7.0
"""Noise alone reaches 6."""
POOR_MATCH, REACQUIRE_MATCH = -1.0, 1.5
"""Below the first, a locked target is searched for in the whole frame. A match needs the second."""
CLEAR_LOG_ODDS = 2.0
SOFT_PIXELS = 6.0
NO_CANDIDATES = np.empty((0, 6))


class Measurer:
    def __init__(self, settings: Settings, detector: Detector) -> None:
        self._detector, self._serials = detector, itertools.count()
        uses_attention = settings.tracker.mode in ("fused", "attention")
        self._memory = (
            AppearanceMemory(settings.tracker, settings.detector.device) if uses_attention else None
        )
        self._responses: dict[int, Response] = {}
        self._places: dict[int, Array] = {}
        self.latest_responses: dict[int, Response] = {}
        """By track id, for display.

        Between two searches, a track's last response moves with the track.
        """

    def clear(self) -> None:
        self._responses, self.latest_responses = {}, {}
        if self._memory is not None:
            self._memory.clear()

    def measure(
        self, picture: Picture, step: Step, heatmap: Heatmap | None, rois: Sequence[Roi]
    ) -> list[Measurement]:
        peaks = NO_CANDIDATES if heatmap is None else self._detector.candidates(picture)
        objects = ScoredCandidates.none() if heatmap is None else self._detector.still_objects.found
        expected = np.array([(roi.x, roi.y) for roi in rois])
        is_clear = np.array([roi.is_clear for roi in rois], bool)
        covered = is_clear & _covered(rois, expected, peaks[peaks[:, LOGIT] > -1])
        covered |= _covered(rois, expected, objects.rows[objects.rows[:, LOGIT] > LIKELY])
        found = {roi.track_id for roi in itertools.compress(rois, covered)}
        # Peaks are only its parts.
        found -= {roi.track_id for roi in rois if roi.size >= WIDE_PIXELS}
        if self._memory is not None:
            self._memory.advance(step)
            self._responses = self._memory.search(picture.conditioned, rois, found)
        searching = [roi for roi in rois if roi.track_id not in found or roi.is_locked]
        places = np.array([self._best_place(picture, roi, peaks) for roi in searching]).reshape(
            -1, 2
        )
        extra = ~_covered(searching, places, peaks) & picture.shows(places)
        searched = [
            (*place, roi.width, roi.height, roi.sign, UNSCORED)
            for roi, place in itertools.compress(
                zip(searching, places.tolist(), strict=True), extra
            )
        ]
        candidates = np.vstack([peaks, *searched])
        covers = _covers(searching, places, candidates)
        scored = (
            ScoredCandidates.unverified(candidates, candidates[:, LOGIT])
            if heatmap is None
            else self._detector.verify(picture, heatmap, candidates, np.asarray(covers.any(0)))
        )
        if heatmap is not None and self._detector.architecture.has_verifier:
            _cancel_cold_prior(rois, dict(zip(searching, places, strict=True)), scored.rows)
        for roi, place, near in zip(searching, places, covers, strict=True):
            self._fall_back_on_appearance(picture, roi, place, near, scored.rows)
        scored = scored.only(self._detector.one_per_target(picture, scored.rows))
        rows, cues, kinds = merged(scored, objects)
        similarity: list[dict[int, float]] = [{} for _ in rows]
        for roi in rois:
            if (response := self._responses.get(roi.track_id)) is not None:
                # Subtract the median, because a template that matches everywhere gives no
                # information.
                even = max(NEUTRAL_MATCH, float(np.median(response.logits)) + 2)
                logits = response.at(rows[:, XY], -math.inf) - even
                for index in np.flatnonzero(np.isfinite(logits)).tolist():
                    similarity[index][roi.serial] = float(logits[index])
        background_flow = (
            np.zeros(len(rows)) if heatmap is None else self._detector.background_flow(rows)
        )
        return [
            self._measurement(
                picture,
                rows[k].tolist(),
                kinds[k],
                similarity[k],
                background_flow[k],
                *cues[k].tolist(),
            )
            for k in range(len(rows))
            if rows[k, LOGIT] > MIN_LOG_ODDS or max(similarity[k].values(), default=0) > 0
        ]

    def remember(
        self,
        picture: Picture,
        before: Sequence[Roi],
        after: Sequence[Roi],
        taken: dict[int, Measurement],
    ) -> None:
        """Updates the templates, from the tracks' ROIs and the measurements they have `taken`."""
        if self._memory is None:
            return
        for roi in before:
            if (found := taken.get(roi.track_id)) and (
                response := self._responses.get(roi.track_id)
            ):
                self._memory.refresh(
                    picture.conditioned, roi, response, found, found.log_odds > CLEAR_LOG_ODDS
                )
        self._memory.learn(picture.conditioned, after)
        places = {roi.track_id: np.array([roi.x, roi.y]) for roi in after}
        self.latest_responses = {
            key: replace(response, centre=response.centre + places[key] - self._places[key])
            for key, response in self.latest_responses.items()
            if key in places
        } | {key: response for key, response in self._responses.items() if key in places}
        self._places = places

    def object_at(self, picture: Picture, x: float, y: float) -> Measurement:
        """Measures the object at a pixel that the user chose for a lock."""
        source_x, source_y = np.add(picture.origin, (x, y))
        refusal = f"cannot lock on ({source_x:g}, {source_y:g})"
        if not picture.shows(np.array([[x, y]]))[0]:
            raise InputError(f"{refusal}: that is outside the image")
        boxes = {sign: object_at(sign * picture.intensity, x, y) for sign in (1, -1)}
        strength, sign = max(
            (prominence(picture.intensity, box, sign, picture.level), sign)
            for sign, box in boxes.items()
        )
        if strength < MIN_PROMINENCE:
            raise InputError(f"{refusal}: nothing there stands out from its surroundings")
        return self._measurement(picture, [*boxes[sign], sign, UNSCORED], TARGET, {})

    def _best_place(self, picture: Picture, roi: Roi, peaks: Array) -> tuple[float, float]:
        if self._memory is None or (response := self._responses.get(roi.track_id)) is None:
            return roi.x, roi.y
        if roi.is_locked and (roi.is_missing or response.logits.max() < POOR_MATCH):
            others = self._memory.search_everywhere(picture.conditioned, roi, peaks[:8, XY])
            best = max(others, key=lambda other: other.logits.max(), default=response)
            if best.logits.max() > max(response.logits.max() + 1, REACQUIRE_MATCH):
                self._responses[roi.track_id] = best
                return best.peak(0.0)
        xs, ys = response.grid()
        prior = log_density((xs - roi.x) ** 2 + (ys - roi.y) ** 2, roi.variance)
        return response.peak(prior / (1 + roi.is_locked))

    def _fall_back_on_appearance(
        self, picture: Picture, roi: Roi, place: Array, near: Array, rows: Array
    ) -> None:
        """Uses the attention tracker's box where the detector's score is too low."""
        response = self._responses.get(roi.track_id)
        near = near & (rows[:, LOGIT] < MIN_BOX_LOG_ODDS)
        if roi.size >= WIDE_PIXELS and response and response.at(place[None], 0)[0] > NEUTRAL_MATCH:
            # The detector's boxes around a large target tend to include the clutter behind it.
            is_inside = (np.abs(rows[:, XY] - place) < roi.size / 2).all(1)
            near |= (
                is_inside
                & (3 * rows[:, SIZE].max(1) > roi.size)
                & (rows[:, LOGIT] < CLEAR_LOG_ODDS)
            )
        if not near.any():
            return
        rows[near, 2:5] = roi.width, roi.height, roi.sign
        if self._memory and response:
            rows[near, :4] = *place, *self._memory.box(picture.conditioned, roi, response, place)

    def _measurement(
        self,
        picture: Picture,
        row: list[float],
        kind: str,
        similarity: dict[int, float],
        background_flow: Array | float = 0.0,
        moving: float = UNSCORED,
        airborne: float = UNSCORED,
    ) -> Measurement:
        x, y, width, height, sign, log_odds = row
        if (size := max(width, height)) > SOFT_PIXELS and log_odds > 0 and kind == TARGET:
            # The networks see a log-compressed image, in which a large blurred target looks even
            # larger.
            *middle, across, down = tighten(
                picture.intensity, (x, y, 1.5 * size, 1.5 * size), int(sign)
            )
            if size < 2.5 * SOFT_PIXELS:  # its hottest part is the most stable
                x, y = middle
            if 0.6 < max(across, down) / size < 1.2:
                width, height = across, down
        contrast, clutter = contrast_and_clutter(picture.intensity, (x, y, width, height))
        if picture.is_8_bit and kind == TARGET:
            log_odds = penalise_low_contrast(log_odds, moving, contrast)
        return Measurement(
            next(self._serials),
            x,
            y,
            position_variance(width, height),
            width,
            height,
            int(sign),
            log_odds,
            kind,
            contrast / clutter,
            similarity,
            background_flow,
            airborne > 0,
        )


def _cancel_cold_prior(rois: Sequence[Roi], places: dict[Roi, Array], rows: Array) -> None:
    """Removes the penalty for cold targets from candidates that continue a mature cold track."""
    if cold := [roi for roi in rois if roi.sign < 0 and roi.is_confirmed]:
        covers = _covers(cold, np.array([places.get(roi, (roi.x, roi.y)) for roi in cold]), rows)
        rows[:, LOGIT] += COLD_PRIOR * (covers.T * [roi.maturity for roi in cold]).max(1)


def _covers(rois: Sequence[Roi], places: Array, candidates: Array) -> Array:
    """(ROIs, candidates): whether the candidate matches the ROI in position, size and sign."""
    size, sign = np.array([(roi.size, roi.sign) for roi in rois]).reshape(-1, 2).T[..., None]
    distance = np.linalg.norm(places.reshape(-1, 1, 2) - candidates[:, XY], axis=2)
    ratio = np.maximum(candidates[:, SIZE].max(1, initial=0), 10) / np.maximum(size, 10)
    return (distance < 2 + size / 4) & (np.abs(np.log(ratio)) < 0.5) & (candidates[:, SIGN] == sign)


def _covered(rois: Sequence[Roi], places: Array, candidates: Array) -> Array:
    return np.asarray(_covers(rois, places, candidates).any(1))
