"""The CPU engine: OpenCV warps the cached features, and ONNX Runtime runs the network."""

from pathlib import Path

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.detection.architecture import DetectorWeights
from irst_ros.detection.history import Reference
from irst_ros.models.onnx_cache import cpu_session, exported


class OnnxRuntimeEngine:
    def __init__(self, weights: DetectorWeights, refine_alignment: bool, threads: int) -> None:
        self.name = f"ONNX Runtime, CPU, {threads} thread{'s' * (threads > 1)}"
        self._architecture, self._threads = weights.architecture, threads
        self._model = _exported(weights, refine_alignment)
        self._shape: tuple[int, ...] = ()

    def prepare(self, shape: tuple[int, ...]) -> None:
        if shape == self._shape:
            return
        height, width = self._architecture.padded(shape)
        features = self._architecture.feature_shape(shape)
        sizes = {"height": height, "width": width, "rows": features[1], "columns": features[2]}
        self._session = cpu_session(self._model, self._threads, **sizes)
        self._image = np.zeros((1, 1, height, width), np.float32)
        self._history = np.empty((self._architecture.references, *features), np.float32)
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
        history = self._history.reshape(1, -1, *self._history.shape[2:])
        prediction, features = self._session.run(None, {"image": self._image, "history": history})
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
