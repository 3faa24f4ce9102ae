"""Streams of training batches, made in background processes."""

import copy
import functools
from collections import deque
from collections.abc import Callable, Iterable, Iterator

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from irst_ros.arrays import Array
from irst_ros.simulation.scenes import NO_TARGETS, Scene
from irst_ros.training.cluster import Cluster
from irst_ros.training.footage import Scenes
from irst_ros.training.recipe import Recipe
from irst_ros.training.tasks import Sample, Task

Batch = list[Tensor]
SampleMaker = Callable[[np.random.Generator, int], Sample]
Pool = list[tuple[Scene, float]]
"""Scenes, each with its relative chance of being drawn."""
REPLAY_SAMPLES = 4096


def sample_maker(recipe: Recipe, task: Task, scenes: Scenes) -> SampleMaker:
    name = recipe.named_classes[0] if recipe.network == "class" else ""
    objects = [still.objects.get(name, NO_TARGETS) for still in scenes.stills]
    pools = [
        (_by_area(scenes.stills), recipe.still_share),
        (_by_area(scenes.footage), recipe.footage_share),
        (_by_area(scenes.synthetic), recipe.synthetic_share),
        (_aimed_at(scenes.stills, objects), recipe.class_share),
        (_aimed_at(scenes.stills, [s.false_alarms for s in scenes.stills]), recipe.mined_share),
    ]
    everything, chances = [], []
    for pool, share in pools:
        total = sum(weight for _, weight in pool)
        everything += [scene for scene, _ in pool]
        chances += [share * weight / total for _, weight in pool]
    # It must hold no lambda, because from Python 3.14 it is pickled for the workers.
    shares = np.array(chances) / sum(chances)
    return functools.partial(_draw, task.sample, everything, shares, scenes.cut_outs)


def _by_area(scenes: list[Scene]) -> Pool:
    """A camera with larger frames and longer clips is drawn more often."""
    return [(scene, scene.pictures[0].size * len(scene.pictures)) for scene in scenes]


def _aimed_at(stills: list[Scene], boxes: list[Array]) -> Pool:
    """The stills that have such boxes. A still's weight is the square root of their number."""
    pool: Pool = []
    for still, focus in zip(stills, boxes, strict=True):
        if len(focus):
            aimed = copy.copy(still)
            aimed.focus = focus
            pool.append((aimed, len(focus) ** 0.5))
    return pool


def _draw(
    sample: Callable[..., Sample],
    scenes: list[Scene],
    chances: Array,
    cut_outs: list[Array],
    rng: np.random.Generator,
    side: int,
) -> Sample:
    return sample(rng, scenes[rng.choice(len(scenes), p=chances)], side, cut_outs)


class SeededSamples(Dataset[list[Sample]]):
    """Item k holds step k's new samples, whichever process makes it."""

    def __init__(self, make: SampleMaker, recipe: Recipe, reuse: int, *seeds: int) -> None:
        self.make, self.recipe, self.reuse, self.seeds = make, recipe, reuse, seeds

    def shape_at(self, step: int) -> tuple[int, int]:
        """The batch's size, and the side of its crops."""
        every, batch, side = self.recipe.wide_every, self.recipe.batch, self.recipe.crop
        return (max(batch // 4, 2), 2 * side) if every and step % every == 1 else (batch, side)

    def __getitem__(self, step: int) -> list[Sample]:
        rng, (batch, side) = np.random.default_rng([*self.seeds, step]), self.shape_at(step)
        return [self.make(rng, side) for _ in range(-(-batch // self.reuse))]


def validation_batches(recipe: Recipe, maker: SampleMaker) -> list[Batch]:
    samples = SeededSamples(maker, recipe, 1, recipe.seed + 1)
    return [_collated(samples[step]) for step in range(recipe.validation_batches)]


def training_batches(
    recipe: Recipe, maker: SampleMaker, steps: range, cluster: Cluster
) -> Iterator[Batch]:
    # OpenCV's thread pool does not survive a fork.
    cv2.setNumThreads(0)
    source = SeededSamples(maker, recipe, recipe.reuse, recipe.seed, cluster.rank)
    loader: Iterable[list[Sample]] = DataLoader(
        source,
        batch_size=None,
        sampler=steps,
        num_workers=cluster.sampling_processes,
        collate_fn=list,
        prefetch_factor=8,
    )
    rng = np.random.default_rng([recipe.seed, steps.start])
    replays: dict[int, deque[Sample]] = {}
    for step, samples in zip(steps, loader, strict=True):
        batch, side = source.shape_at(step)
        replay = replays.setdefault(side, deque(maxlen=REPLAY_SAMPLES * batch // recipe.batch))
        replay += samples
        again = [replay[index] for index in rng.integers(len(replay), size=batch - len(samples))]
        yield _collated(samples + again)


def _collated(samples: list[Sample]) -> Batch:
    return [torch.from_numpy(np.stack(column)) for column in zip(*samples, strict=True)]
