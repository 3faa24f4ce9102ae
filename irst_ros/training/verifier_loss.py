"""Trains the verifier on the proposer's best candidates, and again on its own false alarms."""

from collections import deque

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from irst_ros.arrays import Array
from irst_ros.detection import crops
from irst_ros.detection.candidates import LOGIT, SIGN, SIZE, XY
from irst_ros.detection.heatmap import Heatmap
from irst_ros.detection.large_blobs import large_candidates
from irst_ros.imaging.conditioning import shrunk
from irst_ros.imaging.geometry import is_inside
from irst_ros.simulation.randomness import log_uniform
from irst_ros.training.detector_samples import MARGIN
from irst_ros.training.labels import FLIES, KIND, MOVES, TARGET

PIXELS_PER_CANDIDATE = 4096
LABELLED_SHARE = 0.2
"""The fraction of candidates that are jittered labels, like a track's predictions."""
LARGE_SHARE = 0.07
"""The probability of using each large candidate in a crop of 128 px. It rises with the crop size.
"""
BATCH_FACTOR = 1.625
"""The batch size divided by the number of candidates. Hard negatives fill the rest."""
MAX_HARD_NEGATIVES = 8000
HARD_LOSS = 0.3


class VerifierLoss:
    def __init__(self) -> None:
        self._hard: deque[tuple[Array, ...]] = deque(maxlen=MAX_HARD_NEGATIVES)
        self._rng = np.random.default_rng(0)

    def __call__(self, verifier: nn.Module, *windows: Tensor) -> Tensor:
        """The loss for a batch's prediction, planes, intensity, surroundings and objects."""
        rng = self._rng if verifier.training else np.random.default_rng(0)
        batch, intensity = (x.cpu().numpy() for x in windows), windows[2]
        if not (examples := _examples(rng, *batch)):
            return sum(p.sum() for p in verifier.parameters()) * intensity.new_zeros(())
        fresh = len(examples)
        if verifier.training:  # a fixed size, because torch prepares new kernels for each size
            total = int(BATCH_FACTOR * _count(intensity.numel()))
            fresh, more = min(fresh, total), self._hard or examples
            examples = examples[:fresh] + [
                more[k] for k in rng.integers(len(more), size=total - fresh)
            ]
        *inputs, truth, boxes = (
            torch.from_numpy(np.stack(column)).to(intensity.device)
            for column in zip(*examples, strict=True)
        )
        verdicts = verifier(*inputs).float()
        logits = verdicts[:, [crops.MOVING, crops.AIRBORNE]]
        wrong = functional.binary_cross_entropy_with_logits(logits, truth, reduction="none")
        wrong = (wrong * (truth >= 0)).sum(1)
        misplaced = functional.smooth_l1_loss(
            verdicts[:, crops.BOX], boxes[:, :4], reduction="none", beta=0.05
        )
        if verifier.training:
            hard = np.flatnonzero(((wrong > HARD_LOSS) & (truth.amax(1) < 1))[:fresh].cpu().numpy())
            self._hard.extend(tuple(x.copy() for x in examples[k]) for k in hard)
        return (wrong + 0.4 * misplaced.sum(1) * boxes[:, 4]).mean()


def _count(pixels: int) -> int:
    return max(pixels // PIXELS_PER_CANDIDATE, 4)


def _examples(
    rng: np.random.Generator,
    prediction: Array,
    planes: Array,
    intensity: Array,
    surroundings: Array,
    objects: Array,
) -> list[tuple[Array, ...]]:
    count, shape = _count(intensity.size), intensity.shape[1:]
    peaks = [Heatmap(cells, 4, shape).peaks(-7, count) for cells in prediction]
    labelled = int(((objects[..., 2] > 0) & (objects[..., KIND] == TARGET)).sum())
    chance = LABELLED_SHARE * count / max(labelled, 1)
    examples: list[tuple[Array, ...]] = []
    windows = zip(
        peaks, _strongest(peaks, count), planes, intensity, surroundings, objects, strict=True
    )
    for found, proposed, stack, fine, coarse, boxes in windows:
        boxes = boxes[boxes[:, 2] > 0]
        chosen = boxes[(boxes[:, KIND] == TARGET) & (rng.random(len(boxes)) < chance), :5]
        anywhere = [_random_candidate(rng, shape, found, boxes)]
        anywhere *= rng.random() < count / 4 / len(planes)
        large = large_candidates(shrunk(fine), 2)
        large = large[rng.random(len(large)) < LARGE_SHARE * (shape[0] / 128) ** 3]
        candidates = np.vstack([proposed, _jittered(rng, chosen), large, *anywhere])
        if len(candidates := candidates[is_inside(candidates[:, XY], shape)]):
            examples += zip(
                crops.cut_planes(stack, crops.crop_grids(candidates)),
                crops.cut_looks(fine, coarse, 1, candidates, MARGIN),
                crops.facts_of(candidates),
                *candidate_labels(candidates, boxes),
                strict=True,
            )
    return examples


def _strongest(peaks: list[Array], count: int) -> list[Array]:
    """For each crop, its candidates that are among the `count` strongest of the batch."""
    logits = np.sort(np.concatenate([found[:, LOGIT] for found in peaks]))
    floor = logits[-count:].min(initial=np.inf)
    return [found[found[:, LOGIT] >= floor, :5] for found in peaks]


def _random_candidate(
    rng: np.random.Generator, shape: tuple[int, ...], peaks: Array, objects: Array
) -> Array:
    """A candidate at a random position, like the ROI of a track that has lost its target.

    Without these negatives, the verifier takes any empty crop for a faint target.
    """
    size = log_uniform(rng, 1, 40)
    candidate = np.array([*rng.uniform(0, shape[0] - 1, 2), size, size, rng.choice([1, 1, -1])])
    if len(peaks) and rng.random() < 0.3:
        candidate[:2] = peaks[rng.integers(len(peaks)), XY]
    elif len(objects) and rng.random() < 0.3:
        candidate = objects[rng.integers(len(objects)), :5].astype(float)
        candidate[:2] += rng.normal(0, 5 + candidate[2] / 2, 2)
    return candidate


def _jittered(rng: np.random.Generator, labelled: Array) -> Array:
    candidates, count = labelled.astype(float), len(labelled)
    reach = 0.8 + 0.12 * candidates[:, SIZE].max(1, keepdims=True)
    candidates[:, XY] += reach * rng.standard_t(3, (count, 2))
    candidates[:, SIZE] *= np.exp(rng.normal(-0.1, 0.4, (count, 1)))
    return candidates


def candidate_labels(candidates: Array, objects: Array) -> tuple[Array, Array]:
    """Each candidate's labels for moving and for airborne, and its encoded box with a weight.

    A label is 1, 0, or -1 for ignored. A small candidate on a large target, such as a wing, is a
    negative, but it still learns the box of the whole target.
    """
    truth = np.zeros((len(candidates), 2), np.float32)
    if not len(objects):
        return truth, np.zeros((len(candidates), 5), np.float32)
    offset = np.abs(candidates[:, None, XY] - objects[:, XY])
    size, own_size = objects[:, SIZE].max(1), candidates[:, SIZE].max(1)[:, None]
    distance = np.linalg.norm(offset, axis=2) / (2.2 + 0.25 * size)
    misfit = np.abs(np.log2(np.maximum(own_size, 10) / np.maximum(size, 10)))
    is_alike = candidates[:, SIGN, None] == objects[:, SIGN]
    hits, near = (distance < 1) & (misfit < 1.1) & is_alike, (distance < 1.5) & (misfit < 1.6)
    inside, kinds = (offset < objects[:, SIZE] / 2 + 2).all(2), objects[:, KIND]
    for column, answers in enumerate((objects[:, MOVES], objects[:, FLIES])):
        truth[((near & (answers == 1)) | (inside & (answers < 0))).any(1), column] = -1
        truth[(hits & (answers == 1)).any(1), column] = 1
    weights = np.where(hits, 1, 0.4 * (inside & is_alike & (misfit < 2.2))) * (kinds == TARGET)
    nearest = (weights / (1 + distance)).argmax(1)
    codes = crops.encode_boxes(objects[nearest], candidates)
    return truth, np.column_stack([codes, weights.max(1)]).astype(np.float32)
