"""The torch engines: eager float32, which is the reference, and CUDA."""

import contextlib
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from irst_ros.arrays import Array
from irst_ros.detection.architecture import DetectorWeights
from irst_ros.detection.engines import EngineFailure
from irst_ros.detection.history import Reference
from irst_ros.detection.network.alignment import warp_by_homography
from irst_ros.detection.network.build import load_network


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
        count = self._architecture.references
        self._shape = shape
        self._image = self._like.new_zeros(1, 1, *self._architecture.padded(shape))
        self._sources = self._like.new_zeros(count, *self._architecture.feature_shape(shape))
        self._to_sources = torch.eye(3, device=self._like.device).repeat(count, 1, 1)

    @torch.no_grad()
    def run(self, image: Array, references: list[Reference]) -> tuple[Array, Tensor]:
        height, width = self._shape
        self._image[0, 0, :height, :width] = torch.from_numpy(image).to(self._like.device)
        self._to_sources.copy_(torch.from_numpy(np.stack([r.to_source for r in references])))
        for slot, (features, _) in zip(self._sources, references, strict=True):
            slot[:] = torch.nan if features is None else features
        prediction, features = self._step()
        return prediction[0].cpu().numpy(), features[0].clone()

    def _step(self) -> tuple[Tensor, Tensor]:
        history = self._sources
        if self._architecture.geometric:
            height, width = self._shape
            history[..., height:, :].fill_(torch.nan)  # the padding was never seen
            history[..., width:].fill_(torch.nan)
            history = warp_by_homography(history, self._to_sources)
        prediction, features = self._network(self._image, history.flatten(0, 1)[None])
        return prediction.float().contiguous(), features


@contextlib.contextmanager
def _gpu_errors() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise EngineFailure(str(error).partition("\n")[0]) from error


class CudaEngine(TorchEngine):
    """Half precision, with the warps and the network replayed as one CUDA graph."""

    @_gpu_errors()
    def __init__(self, weights: DetectorWeights, refine_alignment: bool) -> None:
        super().__init__(weights, refine_alignment, "cuda", torch.float16)
        self.name += f", CUDA graph, on {torch.cuda.get_device_name()}"

    @_gpu_errors()
    @torch.no_grad()
    def prepare(self, shape: tuple[int, ...]) -> None:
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
        with torch.cuda.graph(self._graph, capture_error_mode="thread_local"):
            self._outputs = super()._step()

    @_gpu_errors()
    def run(self, image: Array, references: list[Reference]) -> tuple[Array, Tensor]:
        return super().run(image, references)

    def _step(self) -> tuple[Tensor, Tensor]:
        self._graph.replay()
        return self._outputs
