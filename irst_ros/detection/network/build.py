"""Detector networks from an architecture or from weights, and their export."""

import torch

from irst_ros.detection.architecture import Architecture, DetectorWeights
from irst_ros.detection.crops import BATCH, LOOK_SIDE, SIDE
from irst_ros.detection.network.fast import FastNetwork
from irst_ros.detection.network.paper import PaperNetwork
from irst_ros.models.modules import restore, to_onnx

Network = FastNetwork | PaperNetwork


def build_network(architecture: Architecture, refine_alignment: bool = False) -> Network:
    if architecture.preset == "paper":
        return PaperNetwork(architecture.frames)
    return FastNetwork(architecture, refine_alignment)


def load_network(weights: DetectorWeights, refine_alignment: bool = False) -> Network:
    return restore(build_network(weights.architecture, refine_alignment), weights)


def export_network(
    weights: DetectorWeights, refine_alignment: bool = False, fixed: tuple[int, int] | None = None
) -> bytes:
    """An ONNX model for frames of the `fixed` height and width, or of any."""
    architecture = weights.architecture
    shape = architecture.padded(fixed or (48, 64))
    channels, rows, columns = architecture.feature_shape(shape)
    history = torch.zeros(1, architecture.references * channels, rows, columns)
    inputs = {
        "image": (torch.zeros(1, 1, *shape), {} if fixed else {2: "height", 3: "width"}),
        "history": (history, {} if fixed else {2: "rows", 3: "columns"}),
    }
    return to_onnx(load_network(weights, refine_alignment), inputs, ["prediction", "features"])


def export_verifier(weights: DetectorWeights) -> bytes:
    """An ONNX model for any number of crops."""
    planes, free = weights.architecture.planes, {0: "count"}
    inputs = {
        "crops": (torch.zeros(BATCH, planes, 2 * SIDE, SIDE), free),
        "looks": (torch.zeros(BATCH, 2, LOOK_SIDE, LOOK_SIDE), free),
        "facts": (torch.ones(BATCH, 2), free),
    }
    verifier = load_network(weights).get_submodule("verifier")
    return to_onnx(verifier, inputs, ["verdicts"])
