import numpy as np
import torch
from torch import nn

from irst_ros.simulation.scenes import Scene
from irst_ros.training import class_samples
from irst_ros.training.class_samples import ClassSamples, cut_outs_of
from irst_ros.training.mining import mine


def squares(*places):
    picture = np.full((200, 240), 60, np.uint8)
    for x, y in places:
        picture[y - 5 : y + 6, x - 5 : x + 6] = 230
    return picture


def test_every_label_lies_on_an_object_pasted_or_not(monkeypatch):
    monkeypatch.setattr(class_samples, "FIXTURE_SHARE", 0)
    boxes = np.array([(110.0, 90, 11, 11)])
    still = Scene([squares((110, 90))], objects={"box": boxes}, focus=boxes)
    cut_outs, rng, on_object = list(cut_outs_of(still, "box")), np.random.default_rng(0), []
    counts = set()
    for _ in range(80):
        planes, labels = ClassSamples("box")(rng, still, 96, cut_outs)
        rows, columns = np.nonzero(labels[0] == 1)
        x, y = np.rint(4 * (np.array([columns, rows]) + labels[1:3, rows, columns]) + 1.5).astype(
            int
        )
        on_object += list(planes[1, y, x] > np.percentile(planes[1], 80))
        counts.add(len(set(zip(x // 3, y // 3, strict=True))))
    assert np.mean(on_object) > 0.95
    assert max(counts) > 2


def test_an_object_that_touches_another_gives_no_cut_out():
    places = (40, 40), (120, 90), (130, 92)
    still = Scene(
        [squares(*places[:2])], objects={"box": np.array([(*p, 11.0, 11) for p in places])}
    )
    (patch,) = cut_outs_of(still, "box")
    assert (patch.min(), patch.max()) == (0, 170)


class FindsWarmSpots(nn.Module):
    def __init__(self):
        super().__init__()
        self.bias = nn.Parameter(torch.tensor(-3.0))

    def forward(self, planes):
        logits = nn.functional.avg_pool2d(planes[:, :1], 4) + self.bias
        return torch.cat([logits, torch.zeros_like(logits).expand(-1, 4, -1, -1)], 1)


def test_mining_keeps_only_what_has_no_label():
    image = squares((30, 40), (80, 60), (130, 90))
    labels = {"person": np.array([(30.0, 40, 11, 11)]), "ignore": np.array([(80.0, 60, 11, 11)])}
    still = Scene([image], objects=labels)
    mine("person", FindsWarmSpots(), [still], np.random.default_rng(0))
    assert len(still.false_alarms)
    assert (np.abs(still.false_alarms[:, :2] - (130, 90)) < 10).all()
