"""The total loss of a batch, for either preset (the detector paper, Eq. 13)."""

import torch
from torch import Tensor
from torch.nn import functional

from irst_ros.detection.network.alignment import is_seen
from irst_ros.detection.network.build import Network
from irst_ros.detection.network.fast import FastNetwork
from irst_ros.detection.network.paper import PaperNetwork
from irst_ros.training import losses
from irst_ros.training.verifier_loss import VerifierLoss

# Crops are far denser in targets than real frames. A proposer's false alarms cost less, because the
# verifier removes them.
BACKGROUND_WEIGHT, PROPOSER_BACKGROUND_WEIGHT = 2.0, 1.0
VERIFIER_WEIGHT = 15.0


class DetectorLoss:
    def __init__(self, heatmap_loss: str) -> None:
        self._heatmap_loss, self._verifier_loss = heatmap_loss, VerifierLoss()

    def __call__(
        self,
        network: Network,
        planes: Tensor,
        intensity: Tensor,
        surroundings: Tensor,
        labels: Tensor,
        objects: Tensor,
    ) -> Tensor:
        planes, labels = planes.float(), labels.float()
        if isinstance(network, FastNetwork):
            prediction, triplet = _run_fast(network, planes)
        else:
            prediction, triplet = _run_paper(network, planes)
        prediction, has_verifier = prediction.float(), hasattr(network, "verifier")
        logits, heat = prediction[:, :1], labels[:, :1]
        # A large target covers many cells, which must not outweigh the few of a small one.
        share = 1 / (1 + labels[:, 3:5].exp() / 16).prod(1, keepdim=True)
        if self._heatmap_loss == "focal":
            weight = PROPOSER_BACKGROUND_WEIGHT if has_verifier else BACKGROUND_WEIGHT
            loss = losses.focal_loss(logits, heat, weight, 1.3 * share.sqrt())
        else:
            loss = losses.masked_loss(logits, heat)
        near = share * heat**2 * (heat > 0.3)
        loss = loss + 0.3 * losses.box_loss(prediction[:, 1:5], labels[:, 1:5], near)
        if has_verifier:
            wrong_sign = functional.softplus(-prediction[:, 5:6] * labels[:, 5:6])
            loss = loss + 0.2 * (wrong_sign * near).sum() / len(labels)
            verifier = network.get_submodule("verifier")
            windows = prediction.detach(), planes, intensity.float(), surroundings.float(), objects
            loss = loss + VERIFIER_WEIGHT * self._verifier_loss(verifier, *windows)
        return loss + losses.TRIPLET_WEIGHT * triplet


def _run_fast(network: FastNetwork, planes: Tensor) -> tuple[Tensor, Tensor]:
    history = planes[:, : network.coverage.in_channels]
    if not network.is_narrow:  # its encoder is local, so it can run after the warp
        cached = network.encode(history.nan_to_num().flatten(0, 1)[:, None])
        history = torch.where(is_seen(history), cached.reshape(history.shape), torch.nan)
    prediction, detail = network(planes[:, -1:], history)
    # The estimator is tiny, and learns enough from a small part of each batch.
    rough, current = history[:1, 2:4, :96, :96].detach(), detail[:1, :, :96, :96].detach()
    with torch.autocast(planes.device.type, enabled=False):
        refined = network.estimator(rough, current)
    return prediction, losses.triplet_loss(refined, rough, current, is_seen(rough))


def _run_paper(network: PaperNetwork, planes: Tensor) -> tuple[Tensor, Tensor]:
    frames = torch.where(is_seen(planes), planes, planes[:, -1:])
    features = network.encode(frames.flatten(0, 1)[:, None]).unflatten(0, frames.shape[:2])
    older, current = features[:, :-1], features[:, -1]
    aligned, seen = network.align(older, current)
    triplet = losses.triplet_loss(aligned, older, current[:, None], seen)
    return network.predict(aligned, current), triplet
