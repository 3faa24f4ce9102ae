"""Finds a network's false alarms in whole scenes, so that training can return to them.

Random crops seldom show them: a scene has about one, among thousands of easy places.
"""

from collections.abc import Iterable

import cv2
import numpy as np
import torch
from torch import nn

from irst_ros.arrays import Array
from irst_ros.detection.class_planes import STRIDE, class_planes, padded
from irst_ros.detection.crops import cut_looks, facts_of
from irst_ros.detection.heatmap import Heatmap
from irst_ros.imaging.blobs import signal_to_clutter, tighten
from irst_ros.imaging.conditioning import clutter_level, compress, high_pass, shrunk
from irst_ros.simulation.randomness import log_uniform
from irst_ros.simulation.scenes import NO_TARGETS, Scene
from irst_ros.training.labels import IGNORED_CLASSES, PERSON

MOST_PIXELS = 400 * 640 * 512
"""In one round. That takes about as long as 150 steps of training."""
LEAST_LOGIT, MOST_IN_A_STILL = -1.0, 60
NOISE, SPOT_PIXELS, LEAST_CONTRAST = 1.5, 14.0, 6.0


@torch.no_grad()
def mine_objects(
    name: str, network: nn.Module, stills: list[Scene], rng: np.random.Generator
) -> None:
    """Adds to the `false_alarms` of some of the stills, each seen at a random scale."""
    device, order = next(network.parameters()).device, rng.permutation(len(stills))
    pixels = np.cumsum([stills[k].pictures[0].size for k in order])
    for still in (stills[k] for k in order[pixels <= MOST_PIXELS]):
        zoom = log_uniform(rng, 0.75, 1.25)
        image = cv2.resize(still.pictures[0], None, fx=zoom, fy=zoom).astype(np.float32)
        level = clutter_level(detail := high_pass(image))
        median = float(np.median(image[::16, ::16]))
        planes = class_planes(image, compress(detail, level), median, level)
        cells = network(torch.from_numpy(padded(planes))[None].to(device))[0].cpu().numpy()
        found = (
            Heatmap(cells, STRIDE, image.shape).peaks(LEAST_LOGIT, MOST_IN_A_STILL)[:, :4] / zoom
        )
        _note(still, found, (name, *IGNORED_CLASSES))


@torch.no_grad()
def mine_flyers(network: nn.Module, stills: list[Scene], rng: np.random.Generator) -> None:
    """Adds the hot spots on the ground that the verifier takes for objects in the air."""
    verifier, device = network.get_submodule("verifier"), next(network.parameters()).device
    for still in stills:
        image = still.pictures[0].astype(np.float32)
        image += NOISE * rng.standard_normal(image.shape, np.float32)
        boxes = np.array(
            [tighten(image, (x, y, SPOT_PIXELS, SPOT_PIXELS)) for x, y in still.hot_spots]
        )
        spots = np.column_stack([boxes, np.ones(len(boxes))])
        inputs = cut_looks(image, shrunk(image), still.clutter + NOISE / 2, spots), facts_of(spots)
        looks = verifier.get_submodule("appearance")(
            *(torch.from_numpy(x).to(device) for x in inputs)
        )
        logits = verifier.get_submodule("classifier")(looks)[:, 0].cpu().numpy()
        x, y = still.hot_spots.T
        is_clear = np.array([signal_to_clutter(image, box) > LEAST_CONTRAST for box in boxes])
        is_wrong = (logits > LEAST_LOGIT) & is_clear & (still.sky is not None and ~still.sky[y, x])
        _note(still, boxes[is_wrong], (PERSON, *IGNORED_CLASSES))


def _note(still: Scene, found: Array, classes: Iterable[str]) -> None:
    """As false alarms, unless they lie on a target or on an object of these classes."""
    known = [still.objects.get(kind, NO_TARGETS) for kind in classes]
    boxes = np.vstack([*known, still.targets[0], still.ignored.get(0, NO_TARGETS)])
    is_known = (np.abs(found[:, None, :2] - boxes[:, :2]) < boxes[:, 2:] / 2 + STRIDE).all(2)
    still.false_alarms = np.vstack([still.false_alarms, found[~is_known.any(1)]])
