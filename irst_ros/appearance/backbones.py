"""The attention tracker's feature extractors."""

from pathlib import Path
from typing import Protocol

from irst_ros.arrays import Array
from irst_ros.models.graphs import with_weights
from irst_ros.models.runtimes import OnnxRuntime
from irst_ros.models.weights import BaseArchitecture, Weights, read_weights

BUNDLED = Path(__file__).parent / "bundled" / "light.safetensors"
GRAPH = BUNDLED.with_suffix(".onnx")


class Backbone(Protocol):
    margin: int
    """Cells that a crop loses on each side."""
    match_offset: float
    """Added to a response, so that its log-odds mean the same with any backbone."""
    target_channels: tuple[slice, int]
    """The channels that target attention chooses from, and how many it keeps."""
    size_channels: tuple[slice, int]

    def __call__(self, streams: Array) -> Array:
        """Crops (N, 2, S, S) to features (N, 2, S - 2 margin, S - 2 margin, C)."""


class LightArchitecture(BaseArchitecture):
    kind = "tracker"


def read_light(path: str = "") -> Weights[LightArchitecture]:
    """The weights at `path`, or the bundled ones."""
    return read_weights(Path(path).expanduser() if path else BUNDLED, LightArchitecture)


class LightBackbone:
    margin = 3
    match_offset = 0.0
    target_channels = slice(0, 32), 20
    size_channels = slice(0, 32), 12

    def __init__(self, path: str = "") -> None:
        model = with_weights(GRAPH.read_bytes(), read_light(path))
        self._session = OnnxRuntime(threads=1).session(model)

    def __call__(self, streams: Array) -> Array:
        return self._session.run(None, {"streams": streams})[0]
