"""The detector: sample older frames, align them, propose candidates, and verify them."""

import logging
from functools import reduce

import numpy as np

from irst_ros.arrays import Array
from irst_ros.detection import crops
from irst_ros.detection.architecture import read_detector
from irst_ros.detection.engines import EngineFailure, choose_engine, fastest_on_cpu
from irst_ros.detection.heatmap import Heatmap, strongest_apart
from irst_ros.detection.history import History
from irst_ros.errors import InputError
from irst_ros.imaging.conditioning import COARSE
from irst_ros.imaging.front_end import Picture
from irst_ros.imaging.motion import Motion
from irst_ros.settings import DetectorSettings
from irst_ros.tracking.measurements import TARGET

logger = logging.getLogger(__name__)

LEAST_LOGIT, LIKELY_LOGIT = -3.0, -0.5
VERIFIER_WEIGHT, PROPOSER_WEIGHT = 0.8, 0.8
"""The stages err in different places. These weights gave the fewest errors on validation."""
LEAST_PROPOSED = -0.5
"""The proposer is poor at faint targets, so a lower logit counts no further against one."""
LONG_SHOTS = 12
"""Besides the likely peaks, so many of the next best are verified."""
RING = np.exp(2j * np.pi * np.arange(8) / 8).view(float).reshape(-1, 2)
RING_PIXELS = 22
"""Nearer than this, the flow may follow the target itself."""
SIGNS = {"hot": (1,), "cold": (1,), "both": (1, -1)}
"""The front end has turned a cold picture over."""


class Detector:
    def __init__(self, settings: DetectorSettings, polarity: str = "auto") -> None:
        self._weights, self._settings = read_detector(settings.weights), settings
        self.architecture = architecture = self._weights.architecture
        self._signs = SIGNS.get(polarity, (1, -1) if architecture.has_verifier else (1,))
        # A network that knows only hot targets finds cold ones in a pass over the negative.
        self._passes = (1,) if architecture.has_verifier else self._signs
        if unknown := set(settings.still_targets) - set(architecture.classes):
            raise InputError(
                f"detector.still_targets: {self._weights.path} has not learnt '{min(unknown)}';"
                f" it knows {', '.join(architecture.classes) or 'no still targets'}"
            )
        self._classes = [architecture.classes.index(name) for name in settings.still_targets]
        self._has_warned = False
        try:
            self.engine = choose_engine(self._weights, settings)
        except EngineFailure as error:
            self._leave_the_gpu(error)

    def restart(self, shape: tuple[int, ...], visible: Array | None = None) -> None:
        """Begin a sequence of frames of this height and width, seen only where `visible`."""
        self._visible = visible
        self._hidden = None if visible is None or not self.architecture.geometric else ~visible
        budget = self._settings.cache_megabytes * 2**20 // len(self._passes)
        self._histories = [
            History(self._settings, self.architecture, shape, budget) for _ in self._passes
        ]
        self._is_prepared = False

    def propose(self, picture: Picture, motion: Motion, seconds: float) -> Heatmap:
        """The first stage, for a frame that comes so many seconds after the last."""
        shape = picture.conditioned.shape
        try:
            if not self._is_prepared:
                self.engine.prepare(shape)
                self._is_prepared = True
            predictions = [
                self._predict(history, sign, picture, motion, seconds)
                for history, sign in zip(self._histories, self._passes, strict=True)
            ]
        except EngineFailure as error:
            self._leave_the_gpu(error)
            self.restart(shape, self._visible)
            return self.propose(picture, motion, seconds)
        cells = reduce(lambda one, other: np.where(one[0] >= other[0], one, other), predictions)
        return Heatmap(cells, self.architecture.stride, shape, self._classes)

    def candidates(self, picture: Picture, heatmap: Heatmap) -> Array:
        """Rows of x, y, width, height, sign and the first stage's logit."""
        limit = self._settings.max_candidates
        peaks = heatmap.peaks(LEAST_LOGIT, limit + 1)
        if len(peaks) > limit and peaks[-1, 5] > 0 and not self._has_warned:
            logger.warning(
                "more than %d peaks (detector.max_candidates); keeping the strongest", limit
            )
            self._has_warned = True
        peaks = peaks[picture.shows(peaks[:, :2]) & np.isin(peaks[:, 4], self._signs)][:limit]
        peaks = peaks[: (peaks[:, 5] > LIKELY_LOGIT).sum() + LONG_SHOTS]
        return peaks[strongest_apart(peaks, 2.0, 0.15)]

    def verify(
        self, picture: Picture, heatmap: Heatmap, candidates: Array
    ) -> tuple[Array, list[str]]:
        """The second stage: the rows with better boxes and calibrated log-odds, and classes."""
        rows, kinds = candidates.copy(), [TARGET] * len(candidates)
        if not self.architecture.has_verifier:
            rows[:, 5] = np.maximum(rows[:, 5], heatmap.logits_at(rows[:, :2])[:, 0])
        if not (self.architecture.has_verifier and len(rows)):
            return rows, kinds
        grids = crops.crop_grids(candidates)
        pictures = picture.intensity, picture.coarse_intensity
        intensity = crops.cut_intensity(*pictures, picture.level, grids)
        try:
            verdicts = self.engine.verify(grids, intensity, crops.facts_of(candidates))
        except EngineFailure as error:  # its history is gone, so this frame gives nothing
            self._leave_the_gpu(error)
            self.restart(heatmap.shape, self._visible)
            rows[:, 5] = -np.inf
            return rows, kinds
        logits = verdicts[:, [0, *(5 + index for index in self._classes)]].astype(float)
        proposed = heatmap.logits_at(candidates[:, :2]).clip(LEAST_PROPOSED, None)
        logits = VERIFIER_WEIGHT * logits + PROPOSER_WEIGHT * proposed
        logits[:, 0] += self.architecture.score_offset
        rows[:, :4], rows[:, 5] = crops.decode_boxes(verdicts[:, 1:5], candidates), logits.max(1)
        rows[:, :2] = rows[:, :2].clip(0, np.array(heatmap.shape[::-1]) - 1)
        logits[:, 0] = 0  # a class that is more likely than not names the object, even if it moves
        return rows, [(TARGET, *self._settings.still_targets)[k] for k in logits.argmax(1)]

    def scenery_velocities(self, rows: Array) -> Array:
        """(N, RING, 2): how parallax and wind move the scenery on a ring around each row."""
        if (field := self._histories[0].velocity) is None:
            return np.zeros((len(rows), len(RING), 2))
        radius = RING_PIXELS + rows[:, 2:4].max(1, initial=0) / 2
        places = (rows[:, None, :2] + radius[:, None, None] * RING) // COARSE
        x, y = places.astype(int).clip(0, np.array(field.shape[1::-1]) - 1).transpose(2, 0, 1)
        return field[y, x]

    def one_per_target(self, rows: Array) -> list[int]:
        """The verified rows that do not lie on a stronger one's body, wings or tail."""
        reach = (3.0, 0.35) if self.architecture.has_verifier else (4.0, 0.6)
        return strongest_apart(rows, *reach).tolist()

    def _predict(
        self, history: History, sign: int, picture: Picture, motion: Motion, seconds: float
    ) -> Array:
        image = picture.conditioned if sign > 0 else -picture.conditioned
        cells, features = self.engine.run(image, history.advance(picture, motion, seconds))
        if self._hidden is not None:
            # What comes out from behind the mask is not new; it was just never seen.
            features[0, : image.shape[0], : image.shape[1]][self._hidden] = np.nan
        history.add(features)
        if self.architecture.has_verifier:
            return cells
        return np.concatenate([cells, np.full_like(cells[:1], sign)])

    def _leave_the_gpu(self, error: EngineFailure) -> None:
        if self._settings.engine != "auto":
            raise InputError(
                f"the GPU failed ({error}); with detector.engine 'auto' the CPU takes over"
            ) from error
        on_cpu = self._settings.model_copy(update={"engine": fastest_on_cpu()})
        self.engine = choose_engine(self._weights, on_cpu)
        logger.error("the GPU failed (%s); going on with %s", error, self.engine.name)
