"""The CPU engines: OpenCV warps the cached features, and a runtime runs the exported network."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.detection.architecture import DetectorWeights
from irst_ros.detection.history import Reference
from irst_ros.models.onnx_cache import exported
from irst_ros.models.runtimes import Runtime


class CpuEngine:
    def __init__(self, weights: DetectorWeights, refine_alignment: bool, runtime: Runtime) -> None:
        self.name = runtime.name
        self._architecture, self._runtime = weights.architecture, runtime
        self._model = _exported(weights, refine_alignment)
        self._shape: tuple[int, ...] = ()

    def prepare(self, shape: tuple[int, ...]) -> None:
        if shape == self._shape:
            return
        features = self._architecture.feature_shape(shape)
        self._image = np.zeros((1, 1, *self._architecture.padded(shape)), np.float32)
        self._history = np.empty((self._architecture.references, *features), np.float32)
        inputs = {"image": self._image, "history": self._history.reshape(1, -1, *features[1:])}
        self._infer: Callable[[], list[Array]] = self._runtime.bind(self._model, inputs)
        self._shape = shape

    def run(self, image: Array, references: list[Reference]) -> tuple[Array, Array]:
        height, width = image.shape
        self._image[0, 0, :height, :width] = image
        for slot, (features, to_source) in zip(self._history, references, strict=True):
            if features is None:
                slot.fill(np.nan)
            elif self._architecture.geometric:
                _warp(features[0, :height, :width], to_source, slot[0])
            else:
                slot[:] = features
        prediction, features = self._infer()
        return prediction[0], features[0]


def _warp(source: Array, to_source: Array, out: Array) -> None:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    cv2.warpPerspective(source, to_source, out.shape[::-1], out, flags, borderValue=(np.nan,))


def _exported(weights: DetectorWeights, refine_alignment: bool) -> bytes:
    def export() -> bytes:
        from irst_ros.detection.network.build import export_network

        return export_network(weights, refine_alignment)

    sources = (Path(__file__).parents[1] / "network").glob("*.py")
    return exported(f"{weights.digest} {refine_alignment}", sources, export)
