"""The settings of a training run."""

from pathlib import Path
from typing import Literal

from pydantic import (
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
)

from irst_ros.detection.architecture import Architecture
from irst_ros.errors import InputError
from irst_ros.files import read_yaml, validated
from irst_ros.settings import DetectorSettings

RECIPES = Path(__file__).parent / "recipes"


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    network: Literal["detector", "class", "tracker"] = "detector"
    architecture: Architecture = Architecture()
    """The detector's architecture. Weights to start from bring their own."""
    start: str = ""
    """Weights to start from: a file, or `bundled`. Empty for random ones."""
    classes: list[str] | Literal["labelled"] = []
    """The classes to train, each in a stage of its own. `labelled` takes all classes in the
    labels, except flying objects."""
    from_scratch: bool = False
    """Start a class network from random weights. The file's other networks come from `start`."""
    detector: DetectorSettings = DetectorSettings()
    """Samples choose their older frames as a detector with these settings would."""
    seed: int = Field(default=0, ge=0)
    steps: PositiveInt
    batch: int = Field(ge=2)
    crop: int = Field(ge=32, multiple_of=16)
    wide_every: int = Field(default=0, ge=0)
    """One step in this many uses fewer crops of twice the size, for large targets."""
    optimizer: Literal["adamw", "muon"] = "adamw"
    learning_rate: PositiveFloat
    final_learning_rate: NonNegativeFloat = 0.0
    decay_share: float = Field(default=1.0, gt=0, le=1)
    """The share of the steps over which the rate falls along a cosine."""
    weight_decay: NonNegativeFloat = 0.0
    average_share: float = Field(default=0.0, ge=0, le=1)
    """The weights that are written are an exponential moving average, whose time constant is this
    share of the steps."""
    start_share: float = Field(default=0.0, ge=0, lt=1)
    """The weights that are written keep this share of the starting ones, and so forget less."""
    freeze_batch_norm: bool = False
    """Keep the statistics of the starting weights, which come from many more cameras."""
    heatmap_loss: Literal["focal", "masked"] = "focal"
    reuse: PositiveInt = 1
    """How often a sample is used, on average. Making one costs as much as learning from it."""
    still_share: NonNegativeFloat = 0.4
    footage_share: NonNegativeFloat = 0.35
    synthetic_share: PositiveFloat = Field(
        default=0.25, validation_alias=AliasChoices("synthetic_share", "made_up_share")
    )
    class_share: NonNegativeFloat = 0.0
    mined_share: NonNegativeFloat = 0.0
    """The shares of a class network's crops that show an object of the class, and that show one of
    its false alarms. False alarms are mined at each checkpoint.

    The five shares are relative weights, and each counts only if there is such data.
    """
    synthetic_scenes: PositiveInt = Field(
        default=200, validation_alias=AliasChoices("synthetic_scenes", "made_up_scenes")
    )
    """Recipes from release 0.1.0 have `made_up` in place of `synthetic`."""
    hot_spot_share: float = Field(default=0.0, ge=0, le=1)
    """The share of crops that show a hot spot in the scene, which is a hard negative."""
    stills: list[str] = ["backgrounds"]
    """Patterns for the names of folders that hold unrelated stills of the ground."""
    hold_out: list[str] = []
    """Patterns for the names of held-out sequences, which choose the checkpoint."""
    compile: bool = False
    """Compile the networks, for long runs. It takes minutes, and needs a C++ compiler."""
    validation_batches: PositiveInt = 40
    checkpoint_steps: PositiveInt = 2000

    @property
    def start_path(self) -> str:
        """In the form of the setting `detector.weights`."""
        return "" if self.start == "bundled" else self.start

    @property
    def named_classes(self) -> list[str]:
        """Empty until `labelled` has been looked up in the labels."""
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
