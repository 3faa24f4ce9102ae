"""The detector's weights as ONNX models. Only an architecture with no bundled graph needs torch."""

from pathlib import Path
from types import ModuleType

from irst_ros.detection.architecture import BUNDLED, Architecture, DetectorWeights, class_part
from irst_ros.models.graphs import torch_needed, with_shapes, with_weights

CLASS_GRAPH = BUNDLED.with_name("class-network.onnx")


def network_file(architecture: Architecture, refine_alignment: bool) -> Path:
    """The path of the full-frame network's graph. It exists only for a bundled architecture."""
    if not architecture.geometric:
        return _file("paper", architecture)
    name = "proposer" if architecture.has_verifier else "one-stage"
    name += "-refining" * refine_alignment + "-undifferenced" * (not architecture.differences)
    return _file(name, architecture)


def verifier_file(architecture: Architecture) -> Path:
    return _file("verifier", architecture)


def network_model(
    weights: DetectorWeights, refine_alignment: bool = False, fixed: tuple[int, int] | None = None
) -> bytes:
    """The model for frames of the `fixed` height and width, or else of any size."""
    architecture = weights.architecture
    if (file := network_file(architecture, refine_alignment)).exists():
        graph = file.read_bytes()
    else:
        graph = _builder(weights).trace_network(architecture, refine_alignment)
    model = with_weights(graph, weights)
    return with_shapes(model, _shapes(architecture, fixed)) if fixed else model


def verifier_model(weights: DetectorWeights) -> bytes:
    """The model for any number of crops."""
    architecture = weights.architecture
    if (file := verifier_file(architecture)).exists():
        graph = file.read_bytes()
    else:
        graph = _builder(weights).trace_verifier(architecture)
    return with_weights(graph, weights, "verifier.")


def class_model(weights: DetectorWeights, name: str) -> bytes:
    """The model for frames of any size."""
    return with_weights(CLASS_GRAPH.read_bytes(), weights, class_part(name))


def _file(name: str, architecture: Architecture) -> Path:
    return BUNDLED.with_name(f"{name}-{architecture.frames}-frames.onnx")


def _builder(weights: DetectorWeights) -> ModuleType:
    with torch_needed(f"{weights.path}: no graph is bundled for its architecture, so it"):
        from irst_ros.detection.network import build
    return build


def _shapes(architecture: Architecture, frame: tuple[int, int]) -> dict[str, tuple[int, ...]]:
    height, width = architecture.padded(frame)
    channels, *cells = architecture.feature_shape(frame)
    predicted = 5 + architecture.has_verifier
    return {
        "image": (1, 1, height, width),
        "history": (1, architecture.references * channels, *cells),
        "prediction": (1, predicted, height // architecture.stride, width // architecture.stride),
        "features": (1, channels, *cells),
    }
