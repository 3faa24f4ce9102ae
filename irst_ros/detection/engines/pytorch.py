"""The torch engines: eager float32, which is the reference, and CUDA."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from irst_ros.arrays import Array
from irst_ros.detection import crops
from irst_ros.detection.architecture import DetectorWeights
from irst_ros.detection.heatmap import Heatmap
from irst_ros.detection.network.alignment import sample_at, warp_by_homography
from irst_ros.detection.network.build import load_class_network, load_network
from irst_ros.detection.references import Reference
from irst_ros.errors import EngineFailure, InputError
from irst_ros.imaging.conditioning import COARSE

Outputs = TypeVar("Outputs")


@contextlib.contextmanager
def _as_engine_failure() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise EngineFailure(str(error).partition("\n")[0]) from error


class DeviceHeatmap(Heatmap):
    """The cells stay on the GPU. Only the requested values are copied back."""

    @property
    def logits(self) -> Array:
        with _as_engine_failure():
            return self.cells[0].cpu().numpy()

    @_as_engine_failure()
    def _maxima(self, floor: float, limit: int, side: int) -> Array:
        logits = self.cells[0]
        highest = functional.max_pool2d(logits[None], side, 1, side // 2)[0]
        is_peak = logits >= highest.clamp(min=floor)
        found = is_peak.flatten().nonzero()[:, 0]
        order = logits.flatten()[found].argsort(descending=True, stable=True)
        return found[order[:limit]].cpu().numpy()

    @_as_engine_failure()
    def _at(self, rows: Array, columns: Array) -> Array:
        flat = torch.from_numpy(rows * self.cells.shape[2] + columns).to(self.cells.device)
        return self.cells.flatten(1)[:, flat].cpu().numpy()


class TorchEngine:
    """Works on fixed input buffers, and keeps features and predictions on its device."""

    batch = crops.BATCH

    def __init__(
        self,
        weights: DetectorWeights,
        refine_alignment: bool,
        device: str = "cpu",
        dtype: torch.dtype = torch.float32,
    ) -> None:
        self.name = f"torch, {device}, {str(dtype).removeprefix('torch.')}"
        self._architecture = weights.architecture
        self._network = load_network(weights, refine_alignment).to(device, dtype)
        self._class_networks = {
            name: load_class_network(weights, name).to(device, dtype)
            for name in weights.architecture.classes
        }
        self._like = torch.empty(0, device=device, dtype=dtype)
        self._shape: tuple[int, ...] = ()
        # A one-stage network's hot and cold passes are merged on the CPU.
        self.heatmap_type = DeviceHeatmap if self._architecture.has_verifier else Heatmap

    @torch.no_grad()
    def prepare(self, shape: tuple[int, ...]) -> None:
        if shape == self._shape:
            return
        count, like = self._architecture.planes - 1, self._like
        self._shape = shape
        self._image = like.new_zeros(1, 1, *self._architecture.padded(shape))
        self._sources = like.new_zeros(count, *self._architecture.feature_shape(shape))
        self._to_sources = torch.eye(3, device=like.device).repeat(count, 1, 1)
        coarse = (max(side // COARSE, 1) for side in shape)
        self._flows = torch.zeros(count, 2, *coarse, device=like.device)
        self._propose = self._compiled(self._first_stage)
        if self._architecture.has_verifier:
            self._verifier_inputs = (
                torch.zeros(self.batch, 2 * crops.SIDE, crops.SIDE, 2, device=like.device),
                like.new_zeros(self.batch, 2, crops.LOOK_SIDE, crops.LOOK_SIDE),
                like.new_ones(self.batch, 2),
            )
            self._run_verifier = self._compiled(self._second_stage)

    def _compiled(self, stage: Callable[[], Outputs]) -> Callable[[], Outputs]:
        return stage

    @torch.no_grad()
    def run(self, image: Array, references: list[Reference]) -> tuple[Any, Tensor]:
        (height, width), device = self._shape, self._like.device
        self._image[0, 0, :height, :width] = torch.from_numpy(image).to(device)
        self._to_sources.copy_(torch.from_numpy(np.stack([r.to_source for r in references])))
        self._flows.zero_()
        for slot, (features, _, flow) in enumerate(references):
            self._sources[slot] = torch.nan if features is None else features
            if flow is not None:
                self._flows[slot] = torch.from_numpy(flow).to(device).permute(2, 0, 1)
        prediction, features = (output[0].clone() for output in self._propose())
        return self._cells(prediction), features

    @torch.no_grad()
    def classify(self, name: str, planes: Array) -> Any:
        prediction = self._class_networks[name](torch.from_numpy(planes)[None].to(self._like))
        return self._cells(prediction[0].float().contiguous())

    def _cells(self, prediction: Tensor) -> Any:
        return prediction.cpu().numpy() if self.heatmap_type is Heatmap else prediction

    @torch.no_grad()
    def verify(self, grids: Array, looks: Array, facts: Array) -> Array:
        outputs = []
        for start in range(0, len(grids), self.batch):
            count = min(len(grids) - start, self.batch)
            for buffer, given in zip(self._verifier_inputs, (grids, looks, facts), strict=True):
                buffer[:count] = torch.from_numpy(given[start : start + count]).to(buffer.device)
            outputs.append(self._run_verifier()[:count].cpu().numpy())
        return np.concatenate(outputs)

    def _first_stage(self) -> tuple[Tensor, Tensor]:
        history = self._sources
        if self._architecture.geometric:
            height, width = self._shape
            history[..., height:, :].fill_(torch.nan)  # the padding is missing data
            history[..., width:].fill_(torch.nan)
            history = warp_by_homography(history, self._to_sources, self._flows)
            history[0] = self._sources[0]  # unaligned; a warp would lose its last row and column
        self._aligned = history.flatten(0, 1)[None]
        taken = history[: self._architecture.references].flatten(0, 1)[None]
        prediction, features = self._network(self._image, taken)
        return prediction.float().contiguous(), features

    def _second_stage(self) -> Tensor:
        (height, width), (grids, looks, facts) = self._shape, self._verifier_inputs
        planes = torch.cat([self._aligned, self._image], 1)[..., :height, :width]
        cut = sample_at(planes, *grids.flatten(0, 1)[None].unbind(3))[0]
        verifier = self._network.get_submodule("verifier")
        return verifier(cut.unflatten(1, grids.shape[:2]).transpose(0, 1), looks, facts).float()


class CudaEngine(TorchEngine):
    """Half precision, with each stage replayed as one CUDA graph."""

    batch = 32

    def __init__(self, weights: DetectorWeights, refine_alignment: bool, index: int) -> None:
        if index >= (count := torch.cuda.device_count()):
            raise InputError(
                f"detector.device is {index}, but the last CUDA device that torch finds is"
                f" {count - 1}"
            )
        self._index = index
        with self._on_device():
            super().__init__(weights, refine_alignment, f"cuda:{index}", torch.float16)
            self.name += f", CUDA graph, on {torch.cuda.get_device_name(index)}"

    @contextlib.contextmanager
    def _on_device(self) -> Iterator[None]:
        """Streams and graphs belong to the current device, and each thread has its own."""
        with _as_engine_failure(), torch.cuda.device(self._index):
            yield

    def prepare(self, shape: tuple[int, ...]) -> None:
        with self._on_device():
            super().prepare(shape)

    def _compiled(self, stage: Callable[[], Outputs]) -> Callable[[], Outputs]:
        # cuDNN and cuBLAS must set themselves up before the capture, on a side stream.
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(3):
                stage()
        torch.cuda.current_stream().wait_stream(stream)
        graph = torch.cuda.CUDAGraph()
        # Thread-local mode, so that a second camera in this process cannot break the capture. We
        # pass a stream because torch's default capture stream stays on the first device that used
        # it.
        with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
            outputs = stage()

        def replay() -> Outputs:
            graph.replay()
            return outputs

        return replay

    def run(self, image: Array, references: list[Reference]) -> tuple[Any, Tensor]:
        with self._on_device():
            return super().run(image, references)

    def verify(self, grids: Array, looks: Array, facts: Array) -> Array:
        with self._on_device():
            return super().verify(grids, looks, facts)

    def classify(self, name: str, planes: Array) -> Any:
        with self._on_device():
            return super().classify(name, planes)
