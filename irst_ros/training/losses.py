"""The detector paper's losses (section 3.3), and the focal loss that `fast` trains with.

A label below zero is left out of the loss.
"""

import torch
from torch import Tensor
from torch.nn import functional

ALPHA = 0.2
BETA = 0.3
TRIPLET_WEIGHT = 0.01


def masked_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Eq. 11 and 12: squared error, with the background weighted down. Summed per image."""
    weights = torch.where(labels > ALPHA, 1.0, BETA) * (labels >= 0)
    return ((logits.sigmoid() - labels) ** 2 * weights).sum() / len(labels)


def focal_loss(
    logits: Tensor, labels: Tensor, background_weight: float = 1.0, hit_weight: Tensor | float = 1.0
) -> Tensor:
    """Cross-entropy that fades for easy cells, and for near misses. Summed per image."""
    score = logits.sigmoid()
    hit = -functional.logsigmoid(logits) * (1 - score)
    false_alarm = -functional.logsigmoid(-logits) * score * (1 - labels) ** 3 * (labels >= 0)
    return torch.where(labels == 1, hit_weight * hit, background_weight * false_alarm).sum() / len(
        labels
    )


def box_loss(prediction: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    """The error of offset and size."""
    error = functional.smooth_l1_loss(prediction, labels, reduction="none", beta=0.1)
    return (error * weights).sum() / len(labels)


def triplet_loss(aligned: Tensor, unaligned: Tensor, current: Tensor, seen: Tensor) -> Tensor:
    """Eq. 10 over the pixels `seen`, divided by the distances so that it has a lower bound."""
    after, before = (
        torch.where(seen, features - current, 0.0).abs().flatten(1).sum(1)
        for features in (aligned, unaligned)
    )
    return ((after - before) / (after + before + 1e-6)).mean()
