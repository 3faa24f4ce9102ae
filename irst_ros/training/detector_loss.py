"""The total loss of a batch, for either preset (the detector paper, Eq. 13)."""

import torch
from torch import Tensor

from irst_ros.detection.network.alignment import is_seen, warp_by_homography
from irst_ros.detection.network.build import Network
from irst_ros.detection.network.fast import FastNetwork
from irst_ros.detection.network.paper import PaperNetwork
from irst_ros.training import losses

# The fast estimator is tiny, and learns enough from a few samples of each batch.
ESTIMATOR_SAMPLES = 2
# Crops hold far more targets for their area than real frames do.
BACKGROUND_WEIGHT = 2.0


def detector_loss(
    network: Network, frames: Tensor, to_source: Tensor, labels: Tensor, heatmap_loss: str
) -> Tensor:
    if isinstance(network, FastNetwork):
        prediction, triplet = _run_fast(network, frames.float(), to_source)
    else:
        prediction, triplet = _run_paper(network, frames.float())
    prediction = prediction.float()
    if heatmap_loss == "focal":
        heat = losses.focal_loss(prediction[:, 0], labels[:, 0], BACKGROUND_WEIGHT)
    else:
        heat = losses.masked_loss(prediction[:, 0], labels[:, 0])
    return heat + 0.3 * losses.box_loss(prediction, labels) + losses.TRIPLET_WEIGHT * triplet


def _run_fast(network: FastNetwork, frames: Tensor, to_source: Tensor) -> tuple[Tensor, Tensor]:
    older = frames[:, :-1]
    cached = network.encode(older.flatten(0, 1)[:, None])
    history = warp_by_homography(cached, to_source.flatten(0, 1)).reshape(older.shape)
    prediction, detail = network(frames[:, -1:], history)
    rough, current = history[:ESTIMATOR_SAMPLES, 1:].detach(), detail[:ESTIMATOR_SAMPLES].detach()
    with torch.autocast(frames.device.type, enabled=False):
        refined = network.estimator(rough, current)
    return prediction, losses.triplet_loss(refined, rough, current, is_seen(rough))


def _run_paper(network: PaperNetwork, frames: Tensor) -> tuple[Tensor, Tensor]:
    features = network.encode(frames.flatten(0, 1)[:, None]).unflatten(0, frames.shape[:2])
    older, current = features[:, :-1], features[:, -1]
    aligned, seen = network.align(older, current)
    triplet = losses.triplet_loss(aligned, older, current[:, None], seen)
    return network.predict(aligned, current), triplet
