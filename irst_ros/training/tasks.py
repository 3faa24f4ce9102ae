"""What differs between training the detector, a class network and the tracker's backbone."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from irst_ros.appearance.backbones import LightArchitecture, read_light
from irst_ros.appearance.light_network import LightNetwork
from irst_ros.arrays import Array
from irst_ros.detection.architecture import CLASSES, class_part, read_detector
from irst_ros.detection.network.build import build_network
from irst_ros.detection.network.class_network import ClassNetwork
from irst_ros.models.modules import restore, tensors_of
from irst_ros.models.weights import BaseArchitecture, Weights
from irst_ros.simulation.scenes import Scene
from irst_ros.training.class_samples import ClassSamples, class_loss
from irst_ros.training.detector_loss import DetectorLoss
from irst_ros.training.detector_samples import DetectorSamples
from irst_ros.training.labels import PERSON
from irst_ros.training.mining import mine
from irst_ros.training.recipe import Recipe
from irst_ros.training.siamese import siamese_loss, siamese_sample

Sample = tuple[Array, ...]


@dataclass(frozen=True)
class Task:
    architecture: BaseArchitecture
    build: Callable[[], nn.Module]
    sample: Callable[[np.random.Generator, Scene, int, Sequence[Array]], Sample]
    """Takes a scene, the crop's side, and real targets to draw into it."""
    loss: Callable[..., Tensor]
    """Takes the network, and a batch of each of a sample's arrays."""
    is_trained: bool
    """Whether the network starts from weights that already do this job."""
    prefix: str = ""
    others: dict[str, Array] = field(default_factory=dict)
    """The tensors of the file's other networks, which stay as they are."""
    mine: Callable[[nn.Module, list[Scene], np.random.Generator], None] | None = None

    def stored(self, network: nn.Module) -> dict[str, Array]:
        return self.others | {self.prefix + name: x for name, x in tensors_of(network).items()}


def task_for(recipe: Recipe) -> Task:
    if recipe.network == "tracker":
        light = read_light(recipe.start_path) if recipe.start else None
        return Task(
            LightArchitecture(),
            lambda: _from(light, LightNetwork()),
            siamese_sample,
            siamese_loss,
            bool(light),
        )
    return _class_task(recipe) if recipe.network == "class" else _detector_task(recipe)


def has_changed_weights(recipe: Recipe, out: Path) -> bool:
    """Whether the weights in `out` differ from those that the recipe started from."""
    if not recipe.start:
        return True
    read = read_light if recipe.network == "tracker" else read_detector
    first, written = read(recipe.start_path).tensors, read(str(out)).tensors
    return any(not np.array_equal(first.get(name, ()), x) for name, x in written.items())


def _detector_task(recipe: Recipe) -> Task:
    weights = read_detector(recipe.start_path) if recipe.start else None
    architecture = (
        weights.architecture if weights else recipe.architecture.model_copy(update={"classes": ()})
    )
    classes = sorted({PERSON, *architecture.classes, *recipe.named_classes})

    def build() -> nn.Module:
        network = build_network(architecture)
        if architecture.preset == "fast":
            network.to(memory_format=torch.channels_last)
        return _from(weights and weights.without(CLASSES), network)

    return Task(
        architecture,
        build,
        DetectorSamples(architecture, recipe.detector, recipe.hot_spot_share, classes),
        DetectorLoss(recipe.heatmap_loss),
        bool(weights),
        others={k: x for k, x in weights.tensors.items() if k.startswith(CLASSES)}
        if weights
        else {},
    )


def _class_task(recipe: Recipe) -> Task:
    """A new class starts from the bundled `person`, whose first layers suit any thermal object."""
    (name,), weights = recipe.named_classes, read_detector(recipe.start_path)
    before, prefix = weights.architecture, class_part(name)
    is_known = name in before.classes
    first = weights.part(prefix) if is_known else read_detector().part(class_part(PERSON))

    def build() -> nn.Module:
        network = ClassNetwork()
        network.to(memory_format=torch.channels_last)
        return _from(None if recipe.from_scratch else first, network)

    return Task(
        before if is_known else before.model_copy(update={"classes": (*before.classes, name)}),
        build,
        ClassSamples(name),
        class_loss,
        is_known and not recipe.from_scratch,
        prefix,
        weights.without(prefix).tensors,
        functools.partial(mine, name),
    )


def _from(weights: Weights[Any] | None, network: nn.Module) -> nn.Module:
    return network if weights is None else restore(network, weights).train()
