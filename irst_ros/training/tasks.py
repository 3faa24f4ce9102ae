"""What differs between training the detector and training the tracker's backbone."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from irst_ros.arrays import Array
from irst_ros.detection.network.build import build_network
from irst_ros.models.weights import Blueprint
from irst_ros.simulation.scenes import Scene
from irst_ros.tracking.backbones import LightArchitecture
from irst_ros.tracking.light_network import LightNetwork
from irst_ros.training.detector_loss import detector_loss
from irst_ros.training.detector_samples import DetectorSamples
from irst_ros.training.recipe import Recipe
from irst_ros.training.siamese import siamese_loss, siamese_sample

Sample = tuple[Array, ...]


@dataclass(frozen=True)
class Task:
    architecture: Blueprint
    build: Callable[[], nn.Module]
    sample: Callable[[np.random.Generator, Scene], Sample]
    loss: Callable[..., Tensor]
    """Of the network and a batch of each of a sample's arrays."""


def task_for(recipe: Recipe) -> Task:
    if recipe.network == "tracker":
        sample = functools.partial(siamese_sample, side=recipe.crop)
        return Task(LightArchitecture(), LightNetwork, sample, siamese_loss)
    return Task(
        recipe.architecture,
        functools.partial(_build_detector, recipe),
        DetectorSamples(recipe.architecture, recipe.crop),
        functools.partial(detector_loss, heatmap_loss=recipe.heatmap_loss),
    )


def _build_detector(recipe: Recipe) -> nn.Module:
    network = build_network(recipe.architecture)
    if recipe.architecture.preset == "fast":
        network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    return network
