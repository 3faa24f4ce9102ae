"""Training for the tracker's light backbone: find a target again in a later frame."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from irst_ros.appearance.backbones import LightBackbone
from irst_ros.appearance.correlation import REACH, SEARCH, TEMPLATE, match_logits
from irst_ros.appearance.crops import cut_regions, region_around
from irst_ros.appearance.light_network import LightNetwork
from irst_ros.arrays import Array
from irst_ros.imaging.conditioning import compress, high_pass
from irst_ros.imaging.geometry import is_inside
from irst_ros.simulation.flight import Body
from irst_ros.simulation.randomness import log_uniform
from irst_ros.simulation.scenes import Scene
from irst_ros.training.flights import frame_level, random_flight
from irst_ros.training.losses import focal_loss


def siamese_sample(
    rng: np.random.Generator, scene: Scene, side: int, cut_outs: Sequence[Array] = ()
) -> tuple[Array, Array, Array]:
    """A template crop, a later search crop, and the label of the response between them."""
    while True:
        flight = random_flight(rng, scene, side, cut_outs=cut_outs)
        age = int(rng.integers(1, 40))
        before, now = flight.targets(-age), flight.targets(0)
        if len(before) == len(now) and (seen := is_inside(now[:, :2], flight.shape)).any():
            break
    index = rng.choice(np.flatnonzero(seen))
    # Vary the target's brightness, because the tracker is needed most when the target is weak.
    flight_before = replace(
        flight, bodies=[_scaled(b, log_uniform(rng, 0.6, 4)) for b in flight.bodies]
    )
    origin = np.round(before[index, :2] - side / 2).astype(int)
    first, second = high_pass(flight_before.render(-age, origin)), high_pass(flight.render(0))
    level = frame_level(rng, flight, second)
    size = before[index, 2:].max() * rng.uniform(0.8, 1.25)
    start_x, start_y = before[index, :2] - origin
    start = region_around(start_x, start_y, size)
    cell = start.cell
    # Centre some searches far from the target, so that the network also sees negatives.
    spread = 3 * REACH if rng.random() < 0.25 else REACH - 1
    middle = np.round(now[index, :2] + cell * rng.uniform(-spread, spread, 2))
    margin = 2 * LightBackbone.margin
    template = cut_regions(compress(first, level), [start], TEMPLATE + margin)
    level *= rng.uniform(0.8, 1.25)
    search = cut_regions(compress(second, level), [start._replace(centre=middle)], SEARCH + margin)
    x, y = np.arange(-REACH, REACH + 1) - ((now[index, :2] - middle) / cell)[:, None]
    label = np.exp(-(x**2 + y[:, None] ** 2) / (2 * 1.3**2))
    label[np.ix_(np.abs(y) <= 0.6, np.abs(x) <= 0.6)] = 1
    return template[0], search[0], label.astype(np.float32)


def _scaled(body: Body, factor: float) -> Body:
    return replace(body, peak=lambda time: factor * body.peak(time))


def siamese_loss(network: LightNetwork, template: Tensor, search: Tensor, label: Tensor) -> Tensor:
    wanted, found = network(template).float(), network(search).float()
    # The attentions select a subset of the channels, so every subset must work.
    kept = torch.rand_like(wanted[:, :, 0, 0]) < (0.6 if network.training else 1)
    with torch.autocast(label.device.type, enabled=False):
        logits = match_logits(found, wanted, kept.float(), found.new_tensor)
    return focal_loss(logits, label[:, None])
