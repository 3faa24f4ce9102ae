"""Detector networks from an architecture or from weights, and their graphs."""

import torch

from irst_ros.detection.architecture import CLASSES, Architecture, DetectorWeights, class_part
from irst_ros.detection.crops import BATCH, LOOK_SIDE, SIDE
from irst_ros.detection.network.class_network import ClassNetwork
from irst_ros.detection.network.fast import FastNetwork
from irst_ros.detection.network.paper import PaperNetwork
from irst_ros.models.modules import restore, to_graph

Network = FastNetwork | PaperNetwork


def build_network(architecture: Architecture, refine_alignment: bool = False) -> Network:
    if architecture.preset == "paper":
        return PaperNetwork(architecture.frames)
    return FastNetwork(architecture, refine_alignment)


def load_network(weights: DetectorWeights, refine_alignment: bool = False) -> Network:
    return restore(build_network(weights.architecture, refine_alignment), weights.without(CLASSES))


def load_class_network(weights: DetectorWeights, name: str) -> ClassNetwork:
    return restore(ClassNetwork(), weights.part(class_part(name)))


def trace_network(architecture: Architecture, refine_alignment: bool) -> bytes:
    """The graph for frames of any size."""
    shape = 48, 64
    channels, rows, columns = architecture.feature_shape(shape)
    history = torch.zeros(1, architecture.references * channels, rows, columns)
    inputs = {
        "image": (torch.zeros(1, 1, *shape), {2: "height", 3: "width"}),
        "history": (history, {2: "rows", 3: "columns"}),
    }
    network = build_network(architecture, refine_alignment)
    return to_graph(network, inputs, ["prediction", "features"])


def trace_verifier(architecture: Architecture) -> bytes:
    """The graph for any number of crops."""
    free = {0: "count"}
    inputs = {
        "crops": (torch.zeros(BATCH, architecture.planes, 2 * SIDE, SIDE), free),
        "looks": (torch.zeros(BATCH, 2, LOOK_SIDE, LOOK_SIDE), free),
        "facts": (torch.ones(BATCH, 2), free),
    }
    return to_graph(build_network(architecture).get_submodule("verifier"), inputs, ["verdicts"])


def trace_class_network() -> bytes:
    """The graph for frames of any size."""
    inputs = {"planes": (torch.zeros(1, 2, 48, 64), {2: "height", 3: "width"})}
    return to_graph(ClassNetwork(), inputs, ["prediction"])
