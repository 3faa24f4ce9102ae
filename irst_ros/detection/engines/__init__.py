"""The engines, which run the same networks on different hardware and runtimes."""

import ctypes
import importlib.util
import logging
import os
from typing import Any, Literal, Protocol

from irst_ros.arrays import Array
from irst_ros.detection.architecture import Architecture, DetectorWeights
from irst_ros.detection.engines.cpu import CpuEngine
from irst_ros.detection.heatmap import Heatmap
from irst_ros.detection.references import Reference
from irst_ros.errors import EngineFailure as EngineFailure
from irst_ros.errors import InputError
from irst_ros.models.graphs import torch_needed
from irst_ros.models.runtimes import OnnxRuntime, OpenVino, Runtime
from irst_ros.settings import DetectorSettings

logger = logging.getLogger(__name__)


class Engine(Protocol):
    name: str
    heatmap_type: type[Heatmap]
    """The heatmap class that can read this engine's predictions, on the CPU or the GPU."""

    def prepare(self, shape: tuple[int, ...]) -> None:
        """Get ready for frames of this height and width."""

    def run(self, image: Array, references: list[Reference]) -> tuple[Any, Any]:
        """Aligns the references to a conditioned frame. Returns its prediction and its features."""

    def verify(self, grids: Array, looks: Array, facts: Array) -> Array:
        """The verifier's outputs, for crops of the planes that `run` has just aligned."""

    def classify(self, name: str, planes: Array) -> Any:
        """The prediction of a class network, for the frame size that was prepared."""


def choose_engine(weights: DetectorWeights, settings: DetectorSettings) -> Engine:
    if runtime := choose_runtime(weights.architecture, settings):
        return CpuEngine(weights, settings.refine_alignment, runtime)
    # Imported late, because torch takes seconds and hundreds of MB to load.
    with torch_needed(f"detector.engine '{settings.engine}'"):
        from irst_ros.detection.engines.pytorch import CudaEngine, TorchEngine
    if settings.engine == "torch":
        return TorchEngine(weights, settings.refine_alignment)
    if not has_cuda():
        raise InputError("detector.engine is 'cuda', but torch finds no CUDA device")
    return CudaEngine(weights, settings.refine_alignment, settings.device)


def choose_runtime(architecture: Architecture, settings: DetectorSettings) -> Runtime | None:
    """The runtime for the ONNX models, or None if torch runs the networks."""
    name = settings.engine
    if name == "auto":
        name = "cuda" if has_cuda() else fastest_on_cpu()
    threads = settings.threads or min(usable_cores(), 4)
    if name == "openvino":
        # A warp inside the network needs more precision than bfloat16 has.
        return OpenVino(threads, exact=settings.refine_alignment or not architecture.geometric)
    return OnnxRuntime(threads) if name == "onnxruntime" else None


def fastest_on_cpu() -> Literal["openvino", "onnxruntime"]:
    """OpenVINO is installed on x86-64, which is where it has been measured."""
    return "openvino" if importlib.util.find_spec("openvino") else "onnxruntime"


def has_cuda() -> bool:
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    try:
        import torch
    except (ImportError, OSError) as error:
        logger.info("this machine has a CUDA driver, but the GPU needs torch: %s", error)
        return False
    return torch.cuda.is_available()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
