"""Hard negative mining: finds a class network's false alarms in whole stills.

Random crops seldom contain them, because a still has only about one.
"""

import cv2
import numpy as np
import torch
from torch import nn

from irst_ros.detection.class_planes import STRIDE, class_planes, padded
from irst_ros.detection.heatmap import Heatmap
from irst_ros.imaging.conditioning import clutter_level, compress, high_pass
from irst_ros.simulation.randomness import log_uniform
from irst_ros.simulation.scenes import NO_TARGETS, Scene
from irst_ros.training.labels import IGNORED_CLASSES

MAX_PIXELS = 400 * 640 * 512
"""In one round. That takes about as long as 150 steps of training."""
MIN_LOGIT, MAX_PER_STILL = -1.0, 60


@torch.no_grad()
def mine(name: str, network: nn.Module, stills: list[Scene], rng: np.random.Generator) -> None:
    """Adds to the `false_alarms` of some of the stills, each seen at a random scale."""
    device, order = next(network.parameters()).device, rng.permutation(len(stills))
    pixels = np.cumsum([stills[k].pictures[0].size for k in order])
    for still in (stills[k] for k in order[pixels <= MAX_PIXELS]):
        zoom = log_uniform(rng, 0.75, 1.25)
        image = cv2.resize(still.pictures[0], None, fx=zoom, fy=zoom).astype(np.float32)
        level = clutter_level(detail := high_pass(image))
        median = float(np.median(image[::16, ::16]))
        planes = class_planes(image, compress(detail, level), median, level)
        cells = network(torch.from_numpy(padded(planes))[None].to(device))[0].cpu().numpy()
        found = Heatmap(cells, STRIDE, image.shape).peaks(MIN_LOGIT, MAX_PER_STILL)[:, :4] / zoom
        known = [still.objects.get(kind, NO_TARGETS) for kind in (name, *IGNORED_CLASSES)]
        boxes = np.vstack([*known, still.targets[0], still.ignored.get(0, NO_TARGETS)])
        is_known = (np.abs(found[:, None, :2] - boxes[:, :2]) < boxes[:, 2:] / 2 + STRIDE).all(2)
        still.false_alarms = np.vstack([still.false_alarms, found[~is_known.any(1)]])
