"""The training loop."""

import io
import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from irst_ros.errors import InputError
from irst_ros.files import write_atomically
from irst_ros.models.modules import reduced_precision
from irst_ros.models.weights import write_weights
from irst_ros.training.average import WeightAverage
from irst_ros.training.batches import Batch, sample_maker, training_batches, validation_batches
from irst_ros.training.cluster import Cluster
from irst_ros.training.footage import Scenes, TrainingData
from irst_ros.training.optimizer import learning_rate, optimizers_for
from irst_ros.training.recipe import Recipe
from irst_ros.training.tasks import Task, task_for

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Progress:
    step: int
    loss: float
    validation_loss: float | None = None
    """Only at checkpoints, and only in the leader process."""


class _Objective(nn.Module):
    """The whole loss as one forward call, which is what DistributedDataParallel wraps."""

    def __init__(self, network: nn.Module, task: Task, device: torch.device) -> None:
        super().__init__()
        self.network, self._loss, self._device = network, task.loss, device
        # On a CPU, a 3D convolution's gradients are often not finite in bfloat16.
        self._allows_bfloat16_on_cpu = not any(
            isinstance(m, nn.Conv3d) for m in self.network.modules()
        )

    def forward(self, batch: Batch) -> Tensor:
        with reduced_precision(self._device, self._allows_bfloat16_on_cpu):
            return self._loss(self.network, *(tensor.to(self._device) for tensor in batch))


class Trainer:
    """Keeps the best weights so far in `out`, and beside it a checkpoint to resume from."""

    def __init__(self, recipe: Recipe, out: Path) -> None:
        self.recipe, self.out = recipe, out
        self.checkpoint = _checkpoint_of(out)
        self.cluster = Cluster.join()
        torch.manual_seed(recipe.seed)
        self._task = task_for(recipe)
        self.network = self._task.build().to(self.cluster.device)
        if recipe.freeze_batch_norm:
            _freeze_batch_norm(self.network)
        self._average = WeightAverage(
            self.network, recipe.average_share * recipe.steps, recipe.start_share
        )
        if recipe.compile:
            for module in (self.network, getattr(self.network, "verifier", nn.Identity())):
                module.compile(dynamic=False)
        self._optimizers = optimizers_for(self.network, recipe)
        self.step, self.best = 0, math.inf
        if state := self.cluster.broadcast(self.cluster.is_leader and self._read_checkpoint()):
            self.network.load_state_dict(state["network"])
            self._average.network.load_state_dict(state["average"])
            for optimizer, stored in zip(self._optimizers, state["optimizers"], strict=True):
                optimizer.load_state_dict(stored)
            self.step, self.best = state["step"], state["best"]

    @staticmethod
    def has_finished(out: Path) -> bool:
        return out.exists() and not _checkpoint_of(out).exists()

    @staticmethod
    def refuse_finished(out: Path) -> None:
        if Trainer.has_finished(out):
            raise InputError(f"{out} exists; choose another name, or remove it to train again")

    def run(self, data: TrainingData) -> Iterator[Progress]:
        recipe, cluster = self.recipe, self.cluster
        torch.set_num_threads(max(cluster.cores - cluster.sampling_processes, 1))
        held_out = validation_batches(recipe, sample_maker(recipe, self._task, data.held_out))
        if self._task.is_trained and not self.step:
            # The starting weights are the first checkpoint, so a harmful run keeps them.
            yield Progress(0, math.nan, self._save(held_out))
        objective = cluster.replicated(_Objective(self.network, self._task, cluster.device))
        for batch in self._batches(data.training):
            loss = self._learn(objective, batch)
            self.step += 1
            due = self.step % recipe.checkpoint_steps == 0 or self.step == recipe.steps
            yield Progress(self.step, loss, self._save(held_out) if due else None)
        if cluster.is_leader:
            self.checkpoint.unlink(missing_ok=True)

    def _batches(self, scenes: Scenes) -> Iterator[Batch]:
        recipe, task = self.recipe, self._task
        length = recipe.checkpoint_steps if task.mine else recipe.steps
        while self.step < recipe.steps:
            if task.mine and (self.step or task.is_trained):
                rng = np.random.default_rng([recipe.seed, self.cluster.rank, self.step])
                task.mine(self._average.network, scenes.stills, rng)
            steps = range(self.step, min(self.step + length, recipe.steps))
            maker = sample_maker(recipe, task, scenes)
            yield from training_batches(recipe, maker, steps, self.cluster)

    def _learn(self, objective: nn.Module, batch: Batch) -> float:
        for group in (group for optimizer in self._optimizers for group in optimizer.param_groups):
            group["lr"] = learning_rate(self.recipe, self.step)
        self.network.zero_grad()
        loss = objective(batch)
        loss.backward()
        if nn.utils.clip_grad_norm_(self.network.parameters(), 10, foreach=True).isfinite():
            for optimizer in self._optimizers:
                optimizer.step()
            self._average.update()
        else:
            logger.warning(
                "step %d: the gradient is not finite, so the step is skipped", self.step + 1
            )
        return loss.item()

    def _save(self, held_out: list[Batch]) -> float | None:
        if not self.cluster.is_leader:
            return None
        objective = _Objective(self._average.network, self._task, self.cluster.device)
        with torch.no_grad():
            loss = sum(objective(batch).item() for batch in held_out) / len(held_out)
        is_best = loss < self.best
        state = {
            "recipe": self.recipe.model_dump_json(),
            "network": self.network.state_dict(),
            "average": self._average.network.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in self._optimizers],
            "step": self.step,
            "best": self.best,
        }
        if is_best:
            # Otherwise a crash would leave weights that look finished.
            if not self.checkpoint.exists():
                self._write_checkpoint(state)
            write_weights(
                self.out, self._task.architecture, self._task.stored(self._average.network)
            )
            self.best = state["best"] = loss
        self._write_checkpoint(state)
        return loss

    def _write_checkpoint(self, state: dict[str, Any]) -> None:
        content = io.BytesIO()
        torch.save(state, content)
        write_atomically(self.checkpoint, content.getvalue())

    def _read_checkpoint(self) -> dict[str, Any]:
        self.refuse_finished(self.out)
        if not self.checkpoint.exists():
            return {}
        try:
            state = torch.load(self.checkpoint, "cpu", weights_only=True)
        except Exception as error:  # torch raises many kinds for a damaged file
            raise InputError(f"{self.checkpoint}: cannot resume from it: {error}") from error
        if state["recipe"] != self.recipe.model_dump_json():
            raise InputError(
                f"{self.checkpoint} belongs to a run with another recipe, or of another release;"
                " choose another name for the weights"
            )
        return state


def _freeze_batch_norm(network: nn.Module) -> None:
    for module in network.modules():
        if isinstance(module, nn.BatchNorm1d | nn.BatchNorm2d):
            module.eval()


def _checkpoint_of(out: Path) -> Path:
    return out.with_name(out.name + ".checkpoint")
