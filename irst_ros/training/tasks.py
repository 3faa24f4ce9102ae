"""What differs between training the detector and training the tracker's backbone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from irst_ros.appearance.backbones import LightArchitecture, read_light
from irst_ros.appearance.light_network import LightNetwork
from irst_ros.arrays import Array
from irst_ros.detection.architecture import Architecture, read_detector
from irst_ros.detection.network.build import build_network
from irst_ros.models.modules import restore, restore_grown
from irst_ros.models.weights import Blueprint, Weights
from irst_ros.simulation.scenes import Scene
from irst_ros.training.detector_loss import DetectorLoss
from irst_ros.training.detector_samples import DetectorSamples
from irst_ros.training.recipe import Recipe
from irst_ros.training.siamese import siamese_loss, siamese_sample

Sample = tuple[Array, ...]


@dataclass(frozen=True)
class Task:
    architecture: Blueprint
    build: Callable[[], nn.Module]
    sample: Callable[[np.random.Generator, Scene, int, Sequence[Array]], Sample]
    """Takes a scene, the crop's side, and real targets to draw into it."""
    loss: Callable[..., Tensor]
    """Takes the network, and a batch of each of a sample's arrays."""
    new_classes: Sequence[str] = ()
    """Classes that the starting weights do not have."""


def starting_architecture(recipe: Recipe) -> Architecture:
    return read_detector(recipe.start_path).architecture if recipe.start else recipe.architecture


def new_classes(recipe: Recipe) -> list[str]:
    known = starting_architecture(recipe).classes if recipe.named_classes else ()
    return [name for name in recipe.named_classes if name not in known]


def task_for(recipe: Recipe) -> Task:
    if recipe.network == "tracker":
        light = read_light(recipe.start_path) if recipe.start else None
        return Task(
            LightArchitecture(), lambda: _from(light, LightNetwork()), siamese_sample, siamese_loss
        )
    weights = read_detector(recipe.start_path) if recipe.start else None
    before = starting_architecture(recipe)
    new = new_classes(recipe)
    architecture = before.model_copy(update={"classes": (*before.classes, *new)})
    trained = [name in recipe.named_classes for name in architecture.classes]
    return Task(
        architecture,
        lambda: _from(weights, _build_detector(architecture), bool(new)),
        DetectorSamples(architecture, recipe.detector, recipe.hot_spot_share),
        DetectorLoss(recipe.heatmap_loss, trained, len(new)),
        new,
    )


def _from(weights: Weights[Any] | None, network: nn.Module, has_grown: bool = False) -> nn.Module:
    load = restore_grown if has_grown else restore
    return network if weights is None else load(network, weights).train()


def _build_detector(architecture: Architecture) -> nn.Module:
    network = build_network(architecture)
    if architecture.preset == "fast":
        network.to(memory_format=torch.channels_last)
    return network
