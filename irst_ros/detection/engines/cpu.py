"""The CPU engines: OpenCV warps and crops the cached features, and a runtime runs the networks."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from irst_ros.arrays import Array
from irst_ros.detection import crops
from irst_ros.detection.architecture import DetectorWeights
from irst_ros.detection.references import Reference, align
from irst_ros.models.onnx_cache import exported
from irst_ros.models.runtimes import Runtime


class CpuEngine:
    def __init__(self, weights: DetectorWeights, refine_alignment: bool, runtime: Runtime) -> None:
        self.name = runtime.name
        self._architecture, self._runtime = weights.architecture, runtime
        self._model = _exported(weights, "export_network", refine_alignment)
        self._shape: tuple[int, ...] = ()
        if self._architecture.has_verifier:
            shape = crops.BATCH, self._architecture.planes + 1, 2 * crops.SIDE, crops.SIDE
            self._crops, self._facts = np.zeros(shape, "f4"), np.ones((crops.BATCH, 2), "f4")
            inputs = {"crops": self._crops, "facts": self._facts}
            self._judge = runtime.bind(_exported(weights, "export_verifier"), inputs)

    def prepare(self, shape: tuple[int, ...]) -> None:
        if shape == self._shape:
            return
        architecture, features = self._architecture, self._architecture.feature_shape(shape)
        self._image = np.zeros((1, 1, *architecture.padded(shape)), np.float32)
        self._history = np.empty((architecture.planes - 1, *features), np.float32)
        history = self._history[: architecture.references].reshape(1, -1, *features[1:])
        inputs = {"image": self._image, "history": history}
        self._infer: Callable[[], list[Array]] = self._runtime.bind(self._model, inputs)
        self._shape = shape

    def run(self, image: Array, references: list[Reference]) -> tuple[Array, Array]:
        height, width = image.shape
        self._image[0, 0, :height, :width] = image
        for slot, (features, to_source, flow) in zip(self._history, references, strict=True):
            if features is None:
                slot.fill(np.nan)
            elif self._architecture.geometric:
                align(features[0, :height, :width], to_source, flow, slot[0])
            else:
                slot[:] = features
        prediction, features = self._infer()
        return prediction[0], features[0]

    def verify(self, grids: Array, intensity: Array, facts: Array) -> Array:
        height, width = self._shape
        planes = [*self._history[:, 0, :height, :width], self._image[0, 0, :height, :width]]
        pictures, verdicts = crops.cut_planes(planes, grids), []
        for start in range(0, len(grids), crops.BATCH):
            part, count = slice(start, start + crops.BATCH), min(len(grids) - start, crops.BATCH)
            self._crops[:count, :-1], self._crops[:count, -1:] = pictures[part], intensity[part]
            self._facts[:count] = facts[part]
            verdicts.append(self._judge()[0][:count])
        return np.concatenate(verdicts)


def _exported(weights: DetectorWeights, exporter: str, *options: bool) -> bytes:
    def export() -> bytes:
        from irst_ros.detection.network import build

        return getattr(build, exporter)(weights, *options)

    sources = (Path(__file__).parents[1] / "network").glob("*.py")
    return exported(f"{weights.digest} {exporter} {options}", sources, export)
