"""The detector: sample older frames, align them, and run the network."""

import logging
from functools import reduce

import numpy as np

from irst_ros.arrays import Array
from irst_ros.detection.architecture import read_detector
from irst_ros.detection.engines import EngineFailure, choose_engine, fastest_on_cpu
from irst_ros.detection.heatmap import Heatmap
from irst_ros.detection.history import History
from irst_ros.imaging.front_end import Picture
from irst_ros.imaging.motion import Motion
from irst_ros.settings import DetectorSettings

logger = logging.getLogger(__name__)


class Detector:
    def __init__(self, settings: DetectorSettings, both_polarities: bool = False) -> None:
        self._weights = read_detector(settings.weights)
        self._settings = settings
        self._signs = (1, -1) if both_polarities else (1,)
        try:
            self.engine = choose_engine(self._weights, settings)
        except EngineFailure as error:
            self._leave_the_gpu(error)

    def restart(self, shape: tuple[int, ...], visible: Array | None = None) -> None:
        """Begin a sequence of frames of this height and width, seen only where `visible`."""
        architecture = self._weights.architecture
        self._visible = visible
        self._hidden = None if visible is None or not architecture.geometric else ~visible
        budget = self._settings.cache_megabytes * 2**20 // len(self._signs)
        self._histories = [
            History(self._settings, architecture, shape, budget) for _ in self._signs
        ]
        self._is_prepared = False

    def detect(self, picture: Picture, motion: Motion) -> Heatmap:
        shape = picture.conditioned.shape
        try:
            if not self._is_prepared:
                self.engine.prepare(shape)
                self._is_prepared = True
            predictions = [
                self._predict(history, sign, picture, motion)
                for history, sign in zip(self._histories, self._signs, strict=True)
            ]
        except EngineFailure as error:
            self._leave_the_gpu(error)
            self.restart(shape, self._visible)
            return self.detect(picture, motion)
        cells = reduce(lambda one, other: np.where(one[0] >= other[0], one, other), predictions)
        return Heatmap(cells, self._weights.architecture.stride, shape)

    def _predict(self, history: History, sign: int, picture: Picture, motion: Motion) -> Array:
        # The network knows hot targets; a cold one is hot in the negative.
        image = picture.conditioned if sign > 0 else -picture.conditioned
        cells, features = self.engine.run(image, history.advance(picture.thumbnail, motion))
        if self._hidden is not None:
            # What comes out from behind the mask is not new; it was just never seen.
            features[0, : image.shape[0], : image.shape[1]][self._hidden] = np.nan
        history.add(features)
        return cells

    def _leave_the_gpu(self, error: EngineFailure) -> None:
        on_cpu = self._settings.model_copy(update={"engine": fastest_on_cpu()})
        self.engine = choose_engine(self._weights, on_cpu)
        logger.error("the GPU failed (%s); going on with %s", error, self.engine.name)
