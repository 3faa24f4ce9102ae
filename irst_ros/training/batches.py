"""Streams of training batches, made in background processes."""

import functools
from collections.abc import Callable, Iterable, Iterator

import cv2
import numpy as np
from torch import Tensor
from torch.utils.data import DataLoader, Dataset, default_collate

from irst_ros.simulation.scenes import Scene
from irst_ros.training.cluster import Cluster
from irst_ros.training.footage import Scenes
from irst_ros.training.recipe import Recipe
from irst_ros.training.tasks import Sample, Task

Batch = list[Tensor]
SampleMaker = Callable[[np.random.Generator], Sample]
REPLAY_SAMPLES = 4096


def sample_maker(recipe: Recipe, task: Task, scenes: Scenes) -> SampleMaker:
    pools = [
        (scenes.stills, recipe.still_share),
        (scenes.footage, recipe.footage_share),
        (scenes.made_up, recipe.made_up_share),
    ]
    return functools.partial(_draw, task, [pool for pool in pools if pool[0]])


def _draw(task: Task, pools: list[tuple[list[Scene], float]], rng: np.random.Generator) -> Sample:
    shares = np.array([share for _, share in pools])
    scenes, _ = pools[rng.choice(len(shares), p=shares / shares.sum())]
    return task.sample(rng, scenes[rng.integers(len(scenes))])


class SeededSamples(Dataset[list[Sample]]):
    """Item k holds step k's new samples, whichever process makes it."""

    def __init__(self, make: SampleMaker, count: int, *seeds: int) -> None:
        self.make, self.count, self.seeds = make, count, seeds

    def __getitem__(self, step: int) -> list[Sample]:
        rng = np.random.default_rng([*self.seeds, step])
        return [self.make(rng) for _ in range(self.count)]


def validation_batches(recipe: Recipe, maker: SampleMaker) -> list[Batch]:
    samples = SeededSamples(maker, recipe.batch, recipe.seed + 1)
    return [default_collate(samples[step]) for step in range(recipe.validation_batches)]


def training_batches(
    recipe: Recipe, maker: SampleMaker, first_step: int, cluster: Cluster
) -> Iterator[Batch]:
    fresh = -(-recipe.batch // recipe.reuse)
    # OpenCV's thread pool does not survive a fork.
    cv2.setNumThreads(0)
    loader: Iterable[list[Sample]] = DataLoader(
        SeededSamples(maker, fresh, recipe.seed, cluster.rank),
        batch_size=None,
        sampler=range(first_step, recipe.steps),
        num_workers=cluster.sampling_processes,
        collate_fn=list,
        prefetch_factor=8,
    )
    rng = np.random.default_rng([recipe.seed, first_step])
    replay: list[Sample] = []
    for samples in loader:
        replay = (replay + samples)[-REPLAY_SAMPLES:]
        again = [replay[index] for index in rng.integers(len(replay), size=recipe.batch - fresh)]
        yield default_collate(samples + again)
