"""Streams of training batches, made in background processes."""

import functools
import os
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset, default_collate

from irst_ros.simulation.scenes import Scene, make_scene
from irst_ros.training.footage import load_scenes
from irst_ros.training.recipe import Recipe
from irst_ros.training.tasks import Sample, Task

Batch = list[Tensor]
SampleMaker = Callable[[np.random.Generator], Sample]
REPLAY_SAMPLES = 4096


def sample_makers(
    recipe: Recipe, task: Task, sequences: Iterable[Path]
) -> tuple[SampleMaker, SampleMaker]:
    """Makers of training samples and of validation samples, which share no scene."""
    learnt: list[Scene] = []
    held_out: list[Scene] = []
    for sequence in sequences:
        scenes = list(load_scenes(sequence))
        if any(fnmatch(sequence.stem, pattern) for pattern in recipe.hold_out):
            held_out += scenes
        else:  # the last twentieth of a folder of stills
            kept = len(scenes) - len(scenes) // 20
            learnt += scenes[:kept]
            held_out += scenes[kept:]
    rng = np.random.default_rng(recipe.seed)

    def maker(real: list[Scene], made_up: int) -> SampleMaker:
        pools = [
            ([scene for scene in real if scene.is_still], recipe.still_share),
            ([scene for scene in real if not scene.is_still], recipe.footage_share),
            ([make_scene(rng) for _ in range(made_up)], recipe.made_up_share),
        ]
        return functools.partial(_draw, task, [pool for pool in pools if pool[0]])

    return maker(learnt, recipe.made_up_scenes), maker(held_out, 1 + recipe.made_up_scenes // 20)


def _draw(task: Task, pools: list[tuple[list[Scene], float]], rng: np.random.Generator) -> Sample:
    shares = np.array([share for _, share in pools])
    scenes, _ = pools[rng.choice(len(shares), p=shares / shares.sum())]
    return task.sample(rng, scenes[rng.integers(len(scenes))])


class SeededSamples(Dataset[list[Sample]]):
    """Item k holds step k's new samples, whichever process makes it."""

    def __init__(self, make: SampleMaker, count: int, seed: int) -> None:
        self.make, self.count, self.seed = make, count, seed

    def __getitem__(self, step: int) -> list[Sample]:
        rng = np.random.default_rng([self.seed, step])
        return [self.make(rng) for _ in range(self.count)]


def validation_batches(recipe: Recipe, maker: SampleMaker) -> list[Batch]:
    samples = SeededSamples(maker, recipe.batch, recipe.seed + 1)
    return [default_collate(samples[step]) for step in range(recipe.validation_batches)]


def training_batches(recipe: Recipe, maker: SampleMaker, first_step: int) -> Iterator[Batch]:
    fresh = -(-recipe.batch // recipe.reuse)
    # OpenCV's thread pool does not survive a fork.
    cv2.setNumThreads(0)
    loader: Iterable[list[Sample]] = DataLoader(
        SeededSamples(maker, fresh, recipe.seed),
        batch_size=None,
        sampler=range(first_step, recipe.steps),
        num_workers=sampling_processes(),
        collate_fn=list,
        prefetch_factor=8,
    )
    rng = np.random.default_rng([recipe.seed, first_step])
    replay: list[Sample] = []
    for samples in loader:
        replay = (replay + samples)[-REPLAY_SAMPLES:]
        again = [replay[index] for index in rng.integers(len(replay), size=recipe.batch - fresh)]
        yield default_collate(samples + again)


def sampling_processes() -> int:
    cores = os.cpu_count() or 1
    return max(cores - 1 if torch.cuda.is_available() else cores // 2, 1)
