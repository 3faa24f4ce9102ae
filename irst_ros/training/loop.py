"""The training loop."""

import io
import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from irst_ros.errors import InputError
from irst_ros.files import write_atomically
from irst_ros.models.modules import reduced_precision, tensors_of
from irst_ros.models.weights import write_weights
from irst_ros.training.batches import (
    Batch,
    sample_makers,
    sampling_processes,
    training_batches,
    validation_batches,
)
from irst_ros.training.recipe import Recipe
from irst_ros.training.tasks import task_for


@dataclass(frozen=True)
class Progress:
    step: int
    loss: float
    validation_loss: float | None = None
    """Given at checkpoints."""


class Trainer:
    """Keeps the best weights so far in `out`, and beside it a checkpoint to resume from."""

    def __init__(self, recipe: Recipe, out: Path) -> None:
        self.recipe, self.out = recipe, out
        self.checkpoint = out.with_name(out.name + ".checkpoint")
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        torch.manual_seed(recipe.seed)
        self.task = task_for(recipe)
        self.network = self.task.build().to(self.device)
        parameters = list(self.network.parameters())
        groups: list[dict[str, Any]] = [
            {"params": [p for p in parameters if p.ndim > 1], "weight_decay": recipe.weight_decay},
            {"params": [p for p in parameters if p.ndim <= 1], "weight_decay": 0.0},
        ]
        self.optimizer = torch.optim.AdamW(groups, foreach=True)
        self.step, self.best = 0, math.inf
        if self.checkpoint.exists():
            self._resume()
        elif out.exists():
            raise InputError(f"{out} exists; choose another name, or remove it to train anew")

    def run(self, sequences: Iterable[Path]) -> Iterator[Progress]:
        training, validation = sample_makers(self.recipe, self.task, sequences)
        torch.set_num_threads(max((os.cpu_count() or 1) - sampling_processes(), 1))
        held_out = validation_batches(self.recipe, validation)
        for batch in training_batches(self.recipe, training, self.step):
            loss = self._learn(batch)
            self.step += 1
            due = self.step % self.recipe.checkpoint_steps == 0 or self.step == self.recipe.steps
            yield Progress(self.step, loss, self._save(held_out) if due else None)
        self.checkpoint.unlink(missing_ok=True)

    def _learn(self, batch: Batch) -> float:
        for group in self.optimizer.param_groups:
            group["lr"] = learning_rate(self.recipe, self.step)
        self.optimizer.zero_grad()
        loss = self._loss(batch)
        loss.backward()
        if torch.nn.utils.clip_grad_norm_(self.network.parameters(), 10, foreach=True).isfinite():
            self.optimizer.step()
        return loss.item()

    def _loss(self, batch: Batch) -> Tensor:
        with reduced_precision(self.device):
            tensors = (tensor.to(self.device) for tensor in batch)
            return self.task.loss(self.network, *tensors)

    def _save(self, held_out: list[Batch]) -> float:
        self.network.eval()
        with torch.no_grad():
            loss = sum(self._loss(batch).item() for batch in held_out) / len(held_out)
        self.network.train()
        if loss < self.best:
            self.best = loss
            write_weights(self.out, self.task.architecture, tensors_of(self.network))
        state = {
            "recipe": self.recipe.model_dump_json(),
            "network": self.network.state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "step": self.step,
            "best": self.best,
        }
        content = io.BytesIO()
        torch.save(state, content)
        write_atomically(self.checkpoint, content.getvalue())
        return loss

    def _resume(self) -> None:
        try:
            state = torch.load(self.checkpoint, self.device, weights_only=True)
        except Exception as error:  # torch raises many kinds for a damaged file
            raise InputError(f"{self.checkpoint}: cannot resume from it: {error}") from error
        if state["recipe"] != self.recipe.model_dump_json():
            raise InputError(f"{self.checkpoint} belongs to a run with another recipe")
        self.network.load_state_dict(state["network"])
        self.optimizer.load_state_dict(state["optimizer"])
        self.step, self.best = state["step"], state["best"]


def learning_rate(recipe: Recipe, step: int) -> float:
    """A short warm-up, then a cosine from the first rate to the final one."""
    share = (1 + math.cos(math.pi * min(step / (recipe.steps * recipe.decay_share), 1))) / 2
    warm_up = min((step + 1) / min(200, recipe.steps / 10), 1)
    return warm_up * (share * recipe.learning_rate + (1 - share) * recipe.final_learning_rate)
