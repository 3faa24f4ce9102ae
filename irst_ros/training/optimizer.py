"""The optimizers, and the schedule of their learning rate."""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from irst_ros.models.modules import reduced_precision
from irst_ros.training.recipe import Recipe

MOMENTUM = 0.95
MIN_SIDE = 16


def optimizers_for(network: nn.Module, recipe: Recipe) -> list[torch.optim.Optimizer]:
    parameters = list(network.parameters())
    optimizers: list[torch.optim.Optimizer] = []
    if recipe.optimizer == "muon":
        optimizers.append(Muon(filter(_suits_muon, parameters), recipe.weight_decay))
        parameters = [p for p in parameters if not _suits_muon(p)]
    groups: list[dict[str, Any]] = [
        {"params": [p for p in parameters if p.ndim > 1], "weight_decay": recipe.weight_decay},
        {"params": [p for p in parameters if p.ndim <= 1], "weight_decay": 0.0},
    ]
    return [*optimizers, torch.optim.AdamW(groups, foreach=True)]


def learning_rate(recipe: Recipe, step: int) -> float:
    """A short warm-up, then a cosine from the first rate to the final one."""
    share = (1 + math.cos(math.pi * min(step / (recipe.steps * recipe.decay_share), 1))) / 2
    warm_up = min((step + 1) / min(200, recipe.steps / 10), 1)
    return warm_up * (share * recipe.learning_rate + (1 - share) * recipe.final_learning_rate)


def _suits_muon(parameter: Tensor) -> bool:
    return parameter.ndim > 1 and min(len(parameter), parameter[0].numel()) >= MIN_SIDE


class Muon(torch.optim.Optimizer):
    """Momentum, with each layer's update made orthogonal (Jordan et al., 2024).

    Its steps are scaled to the usual size of AdamW's, so that the two share a learning rate.
    torch has it only from 2.9, and only for matrices.
    """

    def __init__(self, parameters: Iterable[nn.Parameter], weight_decay: float) -> None:
        super().__init__(parameters, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in (p for p in group["params"] if p.grad is not None):
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 1 - MOMENTUM)
                update = _orthogonal(weight.grad.lerp(momentum, MOMENTUM).flatten(1))
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                rate = group["lr"] * 0.2 * max(update.shape) ** 0.5
                weight.add_(update.reshape(weight.shape), alpha=-rate)


def _orthogonal(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps bring every singular value near 1."""
    is_tall = len(matrix) > matrix.shape[1]
    x = (matrix.T if is_tall else matrix) / (matrix.norm() + 1e-7)
    with reduced_precision(x.device):
        for _ in range(5):
            gram = x @ x.T
            polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
            x = torch.addmm(x, polynomial, x, beta=3.4445)
    return x.T if is_tall else x
