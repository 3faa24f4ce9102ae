"""The torch engines: eager float32, which is the reference, and CUDA."""

import contextlib
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from irst_ros.arrays import Array
from irst_ros.detection.architecture import DetectorWeights
from irst_ros.detection.network.alignment import sample_at, warp_by_homography
from irst_ros.detection.network.build import load_network
from irst_ros.detection.references import Reference
from irst_ros.errors import EngineFailure, InputError
from irst_ros.imaging.conditioning import COARSE


class TorchEngine:
    """Works on fixed input buffers, and keeps cached features on its device."""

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
        self._like = torch.empty(0, device=device, dtype=dtype)

    def prepare(self, shape: tuple[int, ...]) -> None:
        count = self._architecture.planes - 1
        self._shape = shape
        self._image = self._like.new_zeros(1, 1, *self._architecture.padded(shape))
        self._sources = self._like.new_zeros(count, *self._architecture.feature_shape(shape))
        self._to_sources = torch.eye(3, device=self._like.device).repeat(count, 1, 1)
        coarse = (max(side // COARSE, 1) for side in shape)
        self._flows = torch.zeros(count, 2, *coarse, device=self._like.device)

    @torch.no_grad()
    def run(self, image: Array, references: list[Reference]) -> tuple[Array, Tensor]:
        height, width = self._shape
        self._image[0, 0, :height, :width] = torch.from_numpy(image).to(self._like.device)
        self._to_sources.copy_(torch.from_numpy(np.stack([r.to_source for r in references])))
        for slot, (features, *_) in zip(self._sources, references, strict=True):
            slot[:] = torch.nan if features is None else features
        self._flows.zero_()
        for slot, (*_, flow) in zip(self._flows, references, strict=True):
            if flow is not None:
                slot.copy_(torch.from_numpy(flow).permute(2, 0, 1))
        prediction, features, self._aligned = self._step()
        return prediction[0].cpu().numpy(), features[0].clone()

    @torch.no_grad()
    def verify(self, grids: Array, looks: Array, facts: Array) -> Array:
        (height, width), device = self._shape, self._like.device
        planes = torch.cat([self._aligned, self._image], 1)[..., :height, :width]
        places = torch.from_numpy(grids).to(device).flatten(0, 1)[None]
        crops = sample_at(planes, *places.unbind(3))[0].unflatten(1, grids.shape[:2])
        given = (torch.from_numpy(x).to(self._like) for x in (looks, facts))
        verifier = self._network.get_submodule("verifier")
        return verifier(crops.transpose(0, 1), *given).float().cpu().numpy()

    def _step(self) -> tuple[Tensor, Tensor, Tensor]:
        history = self._sources
        if self._architecture.geometric:
            height, width = self._shape
            history[..., height:, :].fill_(torch.nan)  # the padding was never seen
            history[..., width:].fill_(torch.nan)
            history = warp_by_homography(history, self._to_sources, self._flows)
            history[0] = self._sources[0]  # unaligned; a warp would lose its last row and column
        taken = history[: self._architecture.references].flatten(0, 1)[None]
        prediction, features = self._network(self._image, taken)
        return prediction.float().contiguous(), features, history.flatten(0, 1)[None]


class CudaEngine(TorchEngine):
    """Half precision, with the warps and the network replayed as one CUDA graph."""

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
        try:
            with torch.cuda.device(self._index):
                yield
        except RuntimeError as error:
            raise EngineFailure(str(error).partition("\n")[0]) from error

    @torch.no_grad()
    def prepare(self, shape: tuple[int, ...]) -> None:
        with self._on_device():
            super().prepare(shape)
            # cuDNN and cuBLAS must set themselves up before the capture, on a side stream.
            stream = torch.cuda.Stream()
            stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(stream):
                for _ in range(3):
                    super()._step()
            torch.cuda.current_stream().wait_stream(stream)
            self._graph = torch.cuda.CUDAGraph()
            # Thread-local, or a second camera's work in this process would spoil the capture.
            # torch's own capture stream would stay on the first device that it was used with.
            with torch.cuda.graph(self._graph, stream=stream, capture_error_mode="thread_local"):
                self._outputs = super()._step()

    def run(self, image: Array, references: list[Reference]) -> tuple[Array, Tensor]:
        with self._on_device():
            return super().run(image, references)

    def verify(self, grids: Array, looks: Array, facts: Array) -> Array:
        with self._on_device():
            return super().verify(grids, looks, facts)

    def _step(self) -> tuple[Tensor, Tensor, Tensor]:
        self._graph.replay()
        return self._outputs
