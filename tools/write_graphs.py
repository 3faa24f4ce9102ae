"""Writes the bundled ONNX graphs. Run it after a change to a network's definition.

The graphs hold no weights, so new weights of the same architecture need no new graphs.
"""

from irst_ros.appearance.backbones import GRAPH
from irst_ros.appearance.light_network import trace_light
from irst_ros.detection.architecture import Architecture
from irst_ros.detection.graphs import CLASS_GRAPH, network_file, verifier_file
from irst_ros.detection.network.build import trace_class_network, trace_network, trace_verifier

ARCHITECTURES = (
    Architecture(frames=3),  # the bundled weights
    Architecture(),  # a recipe that names no architecture
    Architecture(stages=1),  # format version 1
    Architecture(preset="paper"),
)

GRAPH.write_bytes(trace_light())
CLASS_GRAPH.write_bytes(trace_class_network())
for architecture in ARCHITECTURES:
    for refine in (False, True) if architecture.geometric else (False,):
        network_file(architecture, refine).write_bytes(trace_network(architecture, refine))
    if architecture.has_verifier:
        verifier_file(architecture).write_bytes(trace_verifier(architecture))
