"""The detector: sample older frames, align them, propose candidates, and verify them."""

import logging
from functools import reduce

import numpy as np

from irst_ros.arrays import Array
from irst_ros.detection import crops
from irst_ros.detection.architecture import read_detector
from irst_ros.detection.candidates import (
    LOGIT,
    SIGN,
    SIZE,
    XY,
    is_fringe,
    is_part,
    non_max_suppression,
)
from irst_ros.detection.engines import EngineFailure, choose_engine, fastest_on_cpu
from irst_ros.detection.fusion import ScoredCandidates, fuse
from irst_ros.detection.heatmap import Heatmap
from irst_ros.detection.history import History
from irst_ros.detection.large_blobs import large_candidates
from irst_ros.detection.still_objects import StillObjects
from irst_ros.detection.verifier_cache import VerifierCache
from irst_ros.errors import InputError
from irst_ros.imaging.conditioning import COARSE
from irst_ros.imaging.front_end import Picture
from irst_ros.imaging.local_motion import by_region
from irst_ros.imaging.motion import Motion
from irst_ros.settings import DetectorSettings
from irst_ros.tracking.measurements import RING_POINTS

logger = logging.getLogger(__name__)

MIN_LOGIT, LIKELY_LOGIT = -3.0, -0.5
WEAK_CANDIDATES, LARGE_CANDIDATES = 8, 2
"""Verified in addition to the likely peaks: the next best peaks, and large blobs of each size."""
EXTRA_PER_HIT, CLEAR_HIT = 2, 2.0
"""Each weak candidate that reaches `CLEAR_HIT` log-odds adds more of them in the next frame.

The proposer gives low scores to all members of a large formation.
"""
MIN_GROWTH, WIDE_PIXELS, MAX_SECOND_PASSES = 1.3, 16.0, 4
"""A box that grows by this factor, to at least this size, is verified again; a few per frame."""
RING = np.exp(2j * np.pi * np.arange(RING_POINTS) / RING_POINTS).view(float).reshape(-1, 2)
RING_PIXELS = 22
"""Closer to the target, the optical flow may follow the target and not the background."""
SIGNS = {"hot": (1,), "cold": (1,), "both": (1, -1)}
"""The signs to report for each `input.polarity`. For `cold`, the front end negates the image."""


class Detector:
    def __init__(self, settings: DetectorSettings, polarity: str = "auto") -> None:
        self._weights, self._settings = read_detector(settings.weights), settings
        self.architecture = architecture = self._weights.architecture
        self._signs = SIGNS.get(polarity, (1, -1) if architecture.has_verifier else (1,))
        # A one-stage network finds only hot targets, so cold ones need a pass over the negated
        # image.
        self._passes = (1,) if architecture.has_verifier else self._signs
        if unknown := set(settings.still_targets) - set(architecture.classes):
            raise InputError(
                f"detector.still_targets: {self._weights.path} was not trained on '{min(unknown)}';"
                f" it knows {', '.join(architecture.classes) or 'no still targets'}"
            )
        self._has_warned = False
        try:
            self.engine = choose_engine(self._weights, settings)
        except EngineFailure as error:
            self._fall_back_to_cpu(error)

    def restart(self, shape: tuple[int, ...], visible: Array | None = None) -> None:
        """Starts a sequence of frames of this height and width. `visible` is the user's mask."""
        self._visible = visible
        self._hidden = None if visible is None or not self.architecture.geometric else ~visible
        budget = self._settings.cache_megabytes * 2**20 // len(self._passes)
        self._histories = [
            History(self._settings, self.architecture, shape, budget) for _ in self._passes
        ]
        self._cache, self._is_prepared = VerifierCache(), False
        self._weak_candidates = WEAK_CANDIDATES
        self.still_objects = StillObjects(self._settings.still_targets)

    def propose(self, picture: Picture, motion: Motion, seconds: float) -> Heatmap:
        """The first stage. `seconds` is the time since the previous frame."""
        shape = picture.conditioned.shape
        self._cache.advance(np.linalg.inv(motion.to_previous), seconds)
        try:
            if not self._is_prepared:
                self.engine.prepare(shape)
                self._is_prepared = True
            predictions = [
                self._predict(history, sign, picture, motion, seconds)
                for history, sign in zip(self._histories, self._passes, strict=True)
            ]
            cells = reduce(lambda a, b: np.where(a[0] >= b[0], a, b), predictions)
            heatmap = self.engine.heatmap_type(cells, self.architecture.stride, shape)
            self._peaks = heatmap.peaks(MIN_LOGIT, self._settings.max_candidates + 1)
            self.still_objects.update(self.engine, picture, motion)
        except EngineFailure as error:
            self._fall_back_to_cpu(error)
            self.restart(shape, self._visible)
            return self.propose(picture, motion, seconds)
        return heatmap

    def candidates(self, picture: Picture) -> Array:
        """The candidate rows for the frame of the last `propose` call."""
        peaks, limit = self._peaks, self._settings.max_candidates
        if len(peaks) > limit and peaks[-1, LOGIT] > 0 and not self._has_warned:
            logger.warning(
                "more than %d peaks (detector.max_candidates); keeping the strongest", limit
            )
            self._has_warned = True
        peaks = peaks[self._is_wanted(picture, peaks)][:limit]
        peaks = peaks[: (peaks[:, LOGIT] > LIKELY_LOGIT).sum() + self._weak_candidates]
        peaks = peaks[non_max_suppression(peaks, 2.0, 0.15)]
        if not self.architecture.has_verifier:
            return peaks
        large = large_candidates(picture.coarse_intensity, LARGE_CANDIDATES)
        large = large[self._is_wanted(picture, large)]
        return np.vstack([peaks, np.column_stack([large, np.full(len(large), MIN_LOGIT)])])

    def _is_wanted(self, picture: Picture, rows: Array) -> Array:
        return picture.shows(rows[:, XY]) & (rows[:, SIGN, None] == self._signs).any(1)

    def verify(
        self, picture: Picture, heatmap: Heatmap, candidates: Array, is_urgent: Array
    ) -> ScoredCandidates:
        """The second stage: refines the boxes, and gives calibrated log-odds.

        A clear case may reuse the verifier's output from a recent frame, unless it `is_urgent`.
        """
        try:
            return self._verify(picture, heatmap, candidates, is_urgent)
        except EngineFailure as error:  # the frame history is lost, so this frame has no result
            self._fall_back_to_cpu(error)
            self.restart(heatmap.shape, self._visible)
            return ScoredCandidates.unverified(candidates, np.full(len(candidates), -np.inf))

    def _verify(
        self, picture: Picture, heatmap: Heatmap, candidates: Array, is_urgent: Array
    ) -> ScoredCandidates:
        proposed = heatmap.logits_at(candidates[:, XY])
        if not (self.architecture.has_verifier and len(candidates)):
            return ScoredCandidates.unverified(
                candidates, np.maximum(candidates[:, LOGIT], proposed)
            )
        entries = self._cache.look_up(candidates, is_urgent)
        is_new = entries < 0
        fresh = self._run_with_second_pass(picture, candidates[is_new])
        outputs = np.empty((len(candidates), fresh.shape[1]))
        outputs[is_new] = fresh
        outputs[is_new, XY] -= candidates[is_new, XY]  # so that a cached box follows its candidate
        if not is_new.all():
            outputs[~is_new] = self._cache.outputs(entries[~is_new])
        boxes, logits = outputs[:, :4].copy(), outputs[:, 4:]
        last_pixel = np.subtract(heatmap.shape[::-1], 1)
        boxes[:, XY] = (boxes[:, XY] + candidates[:, XY]).clip(0, last_pixel)
        scored = fuse(boxes, candidates[:, SIGN], logits, proposed, heatmap.shape)
        self._cache.keep(candidates, entries, outputs, scored.rows[:, LOGIT])
        is_weak = (candidates[:, LOGIT] > MIN_LOGIT) & (candidates[:, LOGIT] <= LIKELY_LOGIT)
        hits = int((scored.rows[is_weak, LOGIT] > CLEAR_HIT).sum())
        self._weak_candidates = WEAK_CANDIDATES + EXTRA_PER_HIT * hits
        return scored

    def _run_with_second_pass(self, picture: Picture, candidates: Array) -> Array:
        """A candidate on a wing scores low, but its refined box may cover the whole aircraft."""
        outputs = self._run_verifier(picture, candidates)
        before, after = candidates[:, SIZE].max(1), outputs[:, SIZE].max(1)
        has_grown = after > np.maximum(MIN_GROWTH * before, WIDE_PIXELS)
        if len(again := np.flatnonzero(has_grown & (outputs[:, 4] < 0))[:MAX_SECOND_PASSES]):
            second = self._run_verifier(
                picture, np.hstack([outputs[again, :4], candidates[again, 4:]])
            )
            is_better = second[:, 4:6].max(1) > outputs[again, 4:6].max(1)
            outputs[again[is_better]] = second[is_better]
        return outputs

    def _run_verifier(self, picture: Picture, candidates: Array) -> Array:
        """Rows of the refined box and two logits: moving, and airborne."""
        pictures = picture.intensity, picture.coarse_intensity
        looks = crops.cut_looks(*pictures, picture.level, candidates)
        outputs = self.engine.verify(
            crops.crop_grids(candidates), looks, crops.facts_of(candidates)
        )
        boxes = crops.decode_boxes(outputs[:, crops.BOX], candidates)
        boxes[:, XY] = boxes[:, XY].clip(0, np.array(picture.intensity.shape[::-1]) - 1)
        return np.hstack([boxes, outputs[:, [crops.MOVING, crops.AIRBORNE]]])

    def background_flow(self, rows: Array) -> Array:
        """(N, RING_POINTS, 2): the residual optical flow on a ring around each row."""
        if (field := self._histories[0].velocity) is None:
            return np.zeros((len(rows), len(RING), 2))
        radius = RING_PIXELS + rows[:, SIZE].max(1, initial=0) / 2
        places = (rows[:, None, XY] + radius[:, None, None] * RING) // COARSE
        x, y = places.astype(int).clip(0, np.array(field.shape[1::-1]) - 1).transpose(2, 0, 1)
        return field[y, x]

    def layer_velocities(self) -> Array | float:
        """(N, 2): the residual optical flow in each region of the frame."""
        field = self._histories[0].velocity
        return 0.0 if field is None else by_region(field)

    def one_per_target(self, picture: Picture, rows: Array) -> Array:
        """The indices of the rows that are not duplicates or parts of a stronger row."""
        reach = (3.0, 0.35) if self.architecture.has_verifier else (4.0, 0.6)
        wholes = np.flatnonzero(~(is_part(rows) | is_fringe(rows, picture.conditioned)))
        return wholes[non_max_suppression(rows[wholes], *reach)]

    def _predict(
        self, history: History, sign: int, picture: Picture, motion: Motion, seconds: float
    ) -> Array:
        image = picture.conditioned if sign > 0 else -picture.conditioned
        cells, features = self.engine.run(image, history.advance(picture, motion, seconds))
        if self._hidden is not None:
            # Mark masked pixels as missing, or background that emerges from the mask would look
            # new.
            features[0, : image.shape[0], : image.shape[1]][self._hidden] = np.nan
        history.add(features)
        if self.architecture.has_verifier:
            return cells
        return np.concatenate([cells, np.full_like(cells[:1], sign)])

    def _fall_back_to_cpu(self, error: EngineFailure) -> None:
        if self._settings.engine != "auto":
            raise InputError(
                f"the GPU failed ({error}); with detector.engine 'auto' the CPU takes over"
            ) from error
        on_cpu = self._settings.model_copy(update={"engine": fastest_on_cpu()})
        self.engine = choose_engine(self._weights, on_cpu)
        logger.error("the GPU failed (%s); continuing with %s", error, self.engine.name)
