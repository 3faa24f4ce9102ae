"""The detector's presets, and its weights files."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from irst_ros.models.weights import Blueprint, Weights, read_weights

BUNDLED = Path(__file__).parent / "bundled" / "fast.safetensors"


class Architecture(Blueprint):
    kind = "detector"

    preset: Literal["fast", "paper"] = "fast"
    frames: int = Field(default=4, ge=2, le=16)
    """The paper's n: sampled frames, the newest among them."""
    alignment: bool = True
    differences: bool = True
    """These two are for ablations of `fast`."""

    @property
    def geometric(self) -> bool:
        """Whether history arrives warped by the camera's motion, with two extra references."""
        return self.preset == "fast"

    @property
    def references(self) -> int:
        """How many older frames the network takes."""
        return self.frames + 1 if self.geometric else self.frames - 1

    @property
    def stride(self) -> int:
        """Pixels per cell of the prediction."""
        return 4 if self.geometric else 1

    def padded(self, shape: tuple[int, ...]) -> tuple[int, int]:
        """The network's input size for a frame: the next multiples of its coarsest stride."""
        return -(-shape[0] // 8) * 8, -(-shape[1] // 8) * 8

    def feature_shape(self, shape: tuple[int, ...]) -> tuple[int, int, int]:
        """The shape of one frame's cached features."""
        height, width = self.padded(shape)
        return (1, height, width) if self.geometric else (40, height // 4, width // 4)


DetectorWeights = Weights[Architecture]


def read_detector(path: str = "") -> DetectorWeights:
    """The weights at `path`, or the bundled ones."""
    return read_weights(Path(path).expanduser() if path else BUNDLED, Architecture)
