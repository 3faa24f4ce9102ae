"""The detector's presets, and its weights files."""

from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from irst_ros.models.weights import BaseArchitecture, Weights, read_weights

BUNDLED = Path(__file__).parent / "bundled" / "fast.safetensors"
CLASSES = "classes."
"""The prefix of the class networks' tensor names. The class name and a dot follow it."""


class Architecture(BaseArchitecture):
    kind = "detector"
    version_1: ClassVar[dict[str, Any]] = {"stages": 1}

    preset: Literal["fast", "paper"] = "fast"
    stages: Literal[1, 2] = 2
    """For `fast`: a narrow proposer and a verifier, or one wide network for hot targets only."""
    frames: int = Field(default=4, ge=2, le=16)
    """The number of sampled frames, including the newest (n in the paper)."""
    alignment: bool = True
    differences: bool = True
    """These two are for ablations of `fast`."""
    classes: tuple[Annotated[str, Field(pattern=r"^[A-Za-z][\w-]*$")], ...] = ()
    """The classes of still objects. Each has its own class network."""

    @property
    def geometric(self) -> bool:
        """Whether reference frames are warped by the estimated camera motion before the network."""
        return self.preset == "fast"

    @property
    def has_verifier(self) -> bool:
        return self.geometric and self.stages == 2

    @property
    def references(self) -> int:
        """The number of reference frames that the full-frame network takes."""
        return self.frames + 1 + self.has_verifier if self.geometric else self.frames - 1

    @property
    def planes(self) -> int:
        """The references, the two extra references of the verifier, and the newest frame."""
        return self.references + 2 * self.has_verifier + 1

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


def class_part(name: str) -> str:
    return f"{CLASSES}{name}."


def read_detector(path: str = "") -> DetectorWeights:
    """The weights at `path`, or the bundled ones for no path."""
    return read_weights(Path(path).expanduser() if path else BUNDLED, Architecture)
