"""Everything that decides what a training run makes."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from irst_ros.detection.architecture import Architecture
from irst_ros.errors import InputError
from irst_ros.files import read_yaml, validated
from irst_ros.settings import DetectorSettings

RECIPES = Path(__file__).parent / "recipes"


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    network: Literal["detector", "tracker"] = "detector"
    architecture: Architecture = Architecture()
    """The detector's, unless it comes with the weights to start from."""
    start: str = ""
    """Weights to start from: a file, or `bundled`. Empty for random ones."""
    classes: list[str] | Literal["labelled"] = []
    """Classes of the labels to learn by name, besides those that the network has. `labelled` takes
    all but flying things. In a sequence, every label is also a plain target. With any
    class, `still_share` is at least `footage_share`."""
    detector: DetectorSettings = DetectorSettings()
    """Samples choose their older frames as a detector with these settings would."""
    seed: int = Field(default=0, ge=0)
    steps: PositiveInt
    batch: int = Field(ge=2)
    crop: int = Field(ge=32, multiple_of=16)
    wide_every: int = Field(default=0, ge=0)
    """Every so many steps, a quarter as many windows of twice the side, for large targets."""
    optimizer: Literal["adamw", "muon"] = "adamw"
    learning_rate: PositiveFloat
    final_learning_rate: NonNegativeFloat = 0.0
    decay_share: float = Field(default=1.0, gt=0, le=1)
    """The share of the steps over which the rate falls along a cosine."""
    weight_decay: NonNegativeFloat = 0.0
    heatmap_loss: Literal["focal", "masked"] = "focal"
    reuse: PositiveInt = 1
    """How often a sample is used, on average. Making one costs as much as learning from it."""
    still_share: NonNegativeFloat = 0.4
    footage_share: NonNegativeFloat = 0.35
    made_up_share: PositiveFloat = 0.25
    made_up_scenes: PositiveInt = 200
    hot_spot_share: float = Field(default=0.0, ge=0, le=1)
    """The share of the crops of stills and made-up scenes that are aimed at a hot spot."""
    stills: list[str] = ["backgrounds"]
    """Patterns for the names of folders that hold unrelated stills of the ground."""
    hold_out: list[str] = []
    """Patterns for the names of sequences that choose the checkpoint and are never learnt."""
    compile: bool = False
    """Compile the networks first, which takes minutes and a C++ compiler, and pays in long runs."""
    validation_batches: PositiveInt = 40
    checkpoint_steps: PositiveInt = 2000

    @property
    def start_path(self) -> str:
        """As the settings' `weights` name it."""
        return "" if self.start == "bundled" else self.start

    @property
    def named_classes(self) -> list[str]:
        """None until `labelled` has been looked up in the labels."""
        return self.classes if isinstance(self.classes, list) else []


def read_recipe(name: str, **overrides: object) -> Recipe:
    """A recipe that ships with the package, by name, or a YAML file."""
    shipped = RECIPES / f"{name}.yaml"
    path = shipped if shipped.is_file() else Path(name)
    if not path.is_file():
        names = ", ".join(sorted(recipe.stem for recipe in RECIPES.glob("*.yaml")))
        raise InputError(f"{name}: no such recipe; give a YAML file, or one of {names}")
    given = {key: value for key, value in overrides.items() if value is not None}
    return validated(Recipe, read_yaml(path) | given, path)
