import cv2
import numpy as np
import pytest

from irst_ros import InputError, Pipeline
from irst_ros.evaluation.evaluate import Evaluation
from irst_ros.evaluation.stills import labels_to_score
from irst_ros.io.labels import Label, Labels


@pytest.mark.parametrize(
    ("classes", "targets", "ignored"),
    [
        (["person"], ["person", "drone"], ["bicycle"]),
        (["bicycle"], ["bicycle", "drone"], []),
        ([], ["person", "car", "drone"], ["bicycle"]),
    ],
)
def test_the_classes_that_are_sought_are_the_targets(classes, targets, ignored):
    kinds = ("person", "car", "bicycle", "drone")
    kept = labels_to_score(Labels({0: [Label(1, 1, kind=kind) for kind in kinds]}), classes)
    assert [label.kind for label in kept[0]] == targets
    assert [label.kind for label in kept.ignored.get(0, [])] == ignored


def test_each_still_drifts_into_its_place_and_is_scored_once(tmp_path, monkeypatch):
    for name in ("north", "south"):
        image = np.full((48, 64), 50, np.uint8)
        image[20, 30] = 250
        cv2.imwrite(str(tmp_path / f"{name}.png"), image)
        (tmp_path / f"{name}.txt").write_text("0 0.477 0.427 0.05 0.05")
    shown, process = [], Pipeline.process

    def watched(self, image, stamp):
        shown.append((stamp, image.max(0).argmax(), image[:15].std()))
        return process(self, image, stamp)

    monkeypatch.setattr(Pipeline, "process", watched)
    outcome = Evaluation().of(tmp_path)
    assert (len(outcome.frames), len(outcome.labels)) == (2, 2)
    stamps, columns, noise = np.transpose(shown)
    np.testing.assert_allclose(stamps, np.tile(np.arange(15) / 30, 2))
    assert abs(columns - 30).tolist() == [*range(14, -1, -1)] * 2
    assert noise.mean() == pytest.approx(1.5, abs=0.05)
    with pytest.raises(InputError, match="a lock needs a sequence"):
        Evaluation(lock_first=True).of(tmp_path)
