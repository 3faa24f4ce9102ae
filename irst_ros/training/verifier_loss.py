"""Trains the verifier on the proposer's best candidates, and again on clutter that fooled it."""

from collections import deque

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from irst_ros.arrays import Array
from irst_ros.detection import crops
from irst_ros.detection.heatmap import Heatmap
from irst_ros.imaging.conditioning import shrunk
from irst_ros.imaging.geometry import is_inside
from irst_ros.simulation.randomness import log_uniform
from irst_ros.training.labels import IGNORED, TARGET

PIXELS_PER_CANDIDATE = 4096
LABELLED_SHARE = 0.17
"""Of the candidates, those made from the labels, as a track's prediction would place them."""
BATCH_FACTOR = 1.75
"""What the fresh examples leave of the batch is filled with hard ones."""
REMEMBERED = 4000
HARD_LOSS = 0.3
STILL_OBJECT_WEIGHT = 0.25
"""Windows are aimed at them, and on bare ground they look like targets hovering in the sky."""


class VerifierLoss:
    def __init__(self) -> None:
        self._hard: deque[tuple[Array, ...]] = deque(maxlen=REMEMBERED)
        self._rng = np.random.default_rng(0)

    def __call__(
        self,
        verifier: nn.Module,
        prediction: Tensor,
        planes: Tensor,
        intensity: Tensor,
        objects: Tensor,
    ) -> Tensor:
        rng = self._rng if verifier.training else np.random.default_rng(0)
        batch = (x.cpu().numpy() for x in (prediction, planes, intensity, objects))
        if not (examples := _examples(rng, *batch)):
            return sum(p.sum() for p in verifier.parameters()) * planes.new_zeros(())
        fresh = len(examples)
        if verifier.training:  # always as many, since each size has its kernels prepared anew
            total = int(BATCH_FACTOR * _count(intensity.numel()))
            fresh, more = min(fresh, total), self._hard or examples
            examples = examples[:fresh] + [
                more[k] for k in rng.integers(len(more), size=total - fresh)
            ]
        pictures, facts, truth, boxes = (
            torch.from_numpy(np.stack(column)).to(planes.device)
            for column in zip(*examples, strict=True)
        )
        verdicts = verifier(pictures, facts).float()
        logits = torch.cat([verdicts[:, :1], verdicts[:, 5:]], 1)
        wrong = functional.binary_cross_entropy_with_logits(logits, truth, reduction="none")
        weights = (truth >= 0).float()
        weights[(truth[:, 1:] == 1).any(1), 0] *= STILL_OBJECT_WEIGHT
        wrong = (wrong * weights).sum(1)
        misplaced = functional.smooth_l1_loss(verdicts[:, 1:5], boxes, reduction="none", beta=0.05)
        if verifier.training:
            hard = np.flatnonzero(((wrong > HARD_LOSS) & (truth.amax(1) < 1))[:fresh].cpu().numpy())
            self._hard.extend(tuple(x.copy() for x in examples[k]) for k in hard)
        return (wrong + 0.4 * misplaced.sum(1) * (truth.amax(1) > 0)).mean()


def _count(pixels: int) -> int:
    return max(pixels // PIXELS_PER_CANDIDATE, 4)


def _examples(
    rng: np.random.Generator, prediction: Array, planes: Array, intensity: Array, objects: Array
) -> list[tuple[Array, ...]]:
    count, shape = _count(intensity.size), intensity.shape[1:]
    classes = prediction.shape[1] - 6
    peaks = [Heatmap(cells, 4, shape, range(classes)).peaks(-7, count) for cells in prediction]
    logits = np.sort(np.concatenate([found[:, 5] for found in peaks]))
    floor = logits[-count:].min(initial=np.inf)
    chance = LABELLED_SHARE * count / max(((objects[..., 2] > 0) & (objects[..., 5] >= 0)).sum(), 1)
    examples: list[tuple[Array, ...]] = []
    for found, stack, picture, things in zip(peaks, planes, intensity, objects, strict=True):
        things = things[things[:, 2] > 0]
        chosen = things[(things[:, 5] >= TARGET) & (rng.random(len(things)) < chance), :5]
        astray = [_anywhere(rng, shape, found, things)] * (rng.random() < count / 4 / len(planes))
        candidates = np.vstack([found[found[:, 5] >= floor, :5], _jittered(rng, chosen), *astray])
        if len(candidates := candidates[is_inside(candidates[:, :2], shape)]):
            grids = crops.crop_grids(candidates)
            cut = (
                crops.cut_planes(stack, grids),
                crops.cut_intensity(picture, shrunk(picture), 1, grids),
            )
            truth, boxes = judge(candidates, things, classes)
            facts = crops.facts_of(candidates)
            examples += zip(np.concatenate(cut, 1), facts, truth, boxes, strict=True)
    return examples


def _anywhere(
    rng: np.random.Generator, shape: tuple[int, ...], peaks: Array, objects: Array
) -> Array:
    """A track that has lost its target asks about any place. Unless the verifier has met such
    places, it takes being asked about an empty one as a sign of a faint target."""
    size = log_uniform(rng, 1, 40)
    candidate = np.array([*rng.uniform(0, shape[0] - 1, 2), size, size, rng.choice([1, 1, -1])])
    if len(peaks) and rng.random() < 0.3:
        candidate[:2] = peaks[rng.integers(len(peaks)), :2]
    elif len(objects) and rng.random() < 0.3:
        candidate = objects[rng.integers(len(objects)), :5].astype(float)
        candidate[:2] += rng.normal(0, 5 + candidate[2] / 2, 2)
    return candidate


def _jittered(rng: np.random.Generator, labelled: Array) -> Array:
    candidates, count = labelled.astype(float), len(labelled)
    reach = 0.8 + 0.12 * candidates[:, 2:4].max(1, keepdims=True)
    candidates[:, :2] += reach * rng.standard_t(3, (count, 2))
    candidates[:, 2:4] *= np.exp(rng.normal(0, 0.3, (count, 1)))
    return candidates


def judge(candidates: Array, objects: Array, classes: int) -> tuple[Array, Array]:
    """For each candidate, 1, 0 or -1 (not judged) for a target and each class; and its box's code.

    A small candidate on a large target is a wing or a leg, and so is wrong.
    """
    truth = np.zeros((len(candidates), 1 + classes), np.float32)
    if not len(objects):
        return truth, np.zeros((len(candidates), 4), np.float32)
    offset = np.abs(candidates[:, None, :2] - objects[:, :2])
    size, own_size = objects[:, 2:4].max(1), candidates[:, 2:4].max(1)[:, None]
    distance = np.linalg.norm(offset, axis=2) / (2.2 + 0.25 * size)
    misfit = np.abs(np.log2(np.maximum(own_size, 10) / np.maximum(size, 10)))
    hits = (distance < 1) & (misfit < 1.1) & (candidates[:, 4:5] == objects[:, 4])
    near = (distance < 1.5) & (misfit < 1.6)
    inside, kinds = (offset < objects[:, 2:4] / 2 + 2).all(2), objects[:, 5]
    for kind in range(1 + classes):
        unsure = kinds == IGNORED if kind == TARGET else kinds <= TARGET
        truth[((near & (kinds == kind)) | (inside & unsure)).any(1), kind] = -1
        truth[(hits & (kinds == kind)).any(1), kind] = 1
    nearest = np.where(hits & (kinds >= TARGET), distance, 9).argmin(1)
    return truth, crops.encode_boxes(objects[nearest], candidates).astype(np.float32)
