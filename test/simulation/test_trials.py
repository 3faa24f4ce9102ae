"""The whole pipeline in the kinds of scene that are hard. These seeds chose nothing."""

import numpy as np
import pytest
from staging import footage, ids, pipeline, run, score, target

from irst_ros.evaluation.metrics import measure
from irst_ros.evaluation.replay import record, replay, scored
from irst_ros.io.labels import Labels
from irst_ros.simulation.silhouettes import Silhouette, draw_shape
from irst_ros.simulation.trials import trial

FLIGHTS = {"formation": 1, "snow": 1, "swarm": 1, "parallax": 1, "slow-9": 4, "stopping": 4}


@pytest.mark.parametrize("kind", FLIGHTS)
def test_targets_are_found_and_clutter_is_not(kind):
    runner, outcomes = pipeline(), []
    for seed in range(901, 901 + FLIGHTS[kind]):
        labels = Labels()
        recording = list(record(runner, trial(kind, seed).frames(labels)))
        found = replay(runner.new_tracker(runner.settings), recording)
        outcomes.append(scored(recording, found, labels))
    assert measure(outcomes)["f1"] > (0.75 if kind == "stopping" else 0.85)


@pytest.mark.parametrize(("shape", "size"), [("walker", 30), ("multirotor", 60)])
def test_a_target_of_several_parts_gives_one_detection(shape, size):
    rng, body = np.random.default_rng(2), target((60, 96), (1.2, 0), peak=90)
    body.sprite = Silhouette(rng, size, 0.7, draw_shape(rng, shape))
    images, labels = footage(body, sky=1.2 * (shape != "walker"))
    results = run(images)[25:]
    assert len(ids(results)) == 1
    for result, (truth,) in zip(results, labels[25:], strict=True):
        (found,) = result.detections
        assert np.hypot(found.x - truth.x, found.y - truth.y) < size / 5


def test_targets_are_found_in_black_hot_video():
    images, labels = footage(target((50, 70)), target((140, 130), (-0.7, 0.2)))
    results = run([60000 - image for image in images])
    assert score(results, labels).recall > 0.95


def test_a_drone_of_100_px_is_found_while_it_hovers():
    rng, body = np.random.default_rng(3), target((160, 120), (0, 0), peak=90)
    body.sprite = Silhouette(rng, 100, 1.0, draw_shape(rng, "multirotor"))
    results = run(footage(body, frames=20, sky=1.2, size=(320, 256))[0])
    (found,) = results[-1].detections
    assert np.hypot(found.x - 160, found.y - 120) < 20
    assert found.width > 60


@pytest.mark.parametrize(
    ("peak", "is_8_bit", "count"), [(7, True, 0), (7, False, 1), (40, True, 1)]
)
def test_specks_as_faint_as_a_codecs_marks_count_only_in_deep_video(peak, is_8_bit, count):
    rng, images = np.random.default_rng(0), []
    for k in range(30):
        image = 100 + 0.4 * rng.standard_normal((128, 128), np.float32)
        target((0, 0)).sprite.draw(image, np.array([40.0 + k, 60]), peak, np.zeros(2))
        images.append(
            image.round().astype(np.uint8) if is_8_bit else (40 * image).astype(np.uint16)
        )
    assert len(ids(run(images))) == count
