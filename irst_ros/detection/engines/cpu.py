"""The CPU engines: OpenCV warps and crops the cached features, and a runtime runs the networks."""

from collections.abc import Callable

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.detection import crops
from irst_ros.detection.architecture import DetectorWeights
from irst_ros.detection.graphs import class_model, network_model, verifier_model
from irst_ros.detection.heatmap import Heatmap
from irst_ros.detection.references import Reference, align
from irst_ros.models.runtimes import Runtime


class CpuEngine:
    heatmap_type = Heatmap

    def __init__(self, weights: DetectorWeights, refine_alignment: bool, runtime: Runtime) -> None:
        self.name = runtime.name
        self._weights, self._architecture, self._runtime = weights, weights.architecture, runtime
        self._model = network_model(weights, refine_alignment)
        self._shape: tuple[int, ...] = ()
        if self._architecture.has_verifier:
            shape = crops.BATCH, self._architecture.planes, 2 * crops.SIDE, crops.SIDE
            self._crops, self._facts = np.zeros(shape, "f4"), np.ones((crops.BATCH, 2), "f4")
            self._looks = np.zeros((crops.BATCH, 2, crops.LOOK_SIDE, crops.LOOK_SIDE), "f4")
            inputs = {"crops": self._crops, "looks": self._looks, "facts": self._facts}
            self._run_verifier = runtime.bind(verifier_model(weights), inputs)

    def prepare(self, shape: tuple[int, ...]) -> None:
        if shape == self._shape:
            return
        architecture, features = self._architecture, self._architecture.feature_shape(shape)
        self._image = np.zeros((1, 1, *architecture.padded(shape)), np.float32)
        self._history = np.empty((architecture.references, *features), np.float32)
        history = self._history.reshape(1, -1, *features[1:])
        inputs = {"image": self._image, "history": history}
        self._infer: Callable[[], list[Array]] = self._runtime.bind(self._model, inputs)
        self._class_networks: dict[str, tuple[Array, Callable[[], list[Array]]]] = {}
        self._shape = shape

    def run(self, image: Array, references: list[Reference]) -> tuple[Array, Array]:
        height, width = image.shape
        self._image[0, 0, :height, :width] = image
        # The verifier's extra references are aligned only inside its crops, to save time.
        self._unaligned = references[len(self._history) :]
        for slot, (features, to_source, flow) in zip(self._history, references, strict=False):
            if features is None:
                slot.fill(np.nan)
            elif self._architecture.geometric:
                align(features[0, :height, :width], to_source, flow, slot[0])
            else:
                slot[:] = features
        prediction, features = self._infer()
        return prediction[0], features[0]

    def verify(self, grids: Array, looks: Array, facts: Array) -> Array:
        height, width = self._shape
        planes = [*self._history[:, 0, :height, :width], self._image[0, 0, :height, :width]]
        *older, newest = np.split(crops.cut_planes(planes, grids), [-1], 1)
        older += (self._cut(reference, grids) for reference in self._unaligned)
        pictures, verdicts = np.concatenate([*older, newest], 1), []
        for start in range(0, len(grids), crops.BATCH):
            part, count = slice(start, start + crops.BATCH), min(len(grids) - start, crops.BATCH)
            self._crops[:count], self._looks[:count] = pictures[part], looks[part]
            self._facts[:count] = facts[part]
            verdicts.append(self._run_verifier()[0][:count])
        return np.concatenate(verdicts)

    def classify(self, name: str, planes: Array) -> Array:
        if name not in self._class_networks:
            model, buffer = class_model(self._weights, name), planes[None].copy()
            self._class_networks[name] = buffer, self._runtime.bind(model, {"planes": buffer})
        buffer, infer = self._class_networks[name]
        buffer[0] = planes
        return infer()[0][0]

    def _cut(self, reference: Reference, grids: Array) -> Array:
        if reference.features is None:
            return np.full((len(grids), 1, *grids.shape[1:3]), np.nan, np.float32)
        height, width = self._shape
        places = cv2.perspectiveTransform(grids.reshape(1, -1, 2), reference.to_source)
        return crops.cut_planes(reference.features[:, :height, :width], places.reshape(grids.shape))
