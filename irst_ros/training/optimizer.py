"""Muon (Jordan et al., 2024): momentum, with each layer's update made orthogonal.

torch has it only from 2.9, and only for matrices.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from irst_ros.models.modules import reduced_precision

MOMENTUM = 0.95
SMALLEST_SIDE = 16


def suits_muon(parameter: Tensor) -> bool:
    return parameter.ndim > 1 and min(len(parameter), parameter[0].numel()) >= SMALLEST_SIDE


class Muon(torch.optim.Optimizer):
    """Its steps are scaled to the usual size of AdamW's, so that the two share a learning rate."""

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
