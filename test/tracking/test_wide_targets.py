"""A drone of 80 px sinks from the sky to a town that is as warm as it is."""

import numpy as np
import pytest
from staging import run, scene

from irst_ros.detection.candidates import non_max_suppression
from irst_ros.simulation.silhouettes import Silhouette, draw_shape

RATE, HORIZON, SHAPE = 15, 150, (288, 256)


def descent(seed, is_behind):
    """The frames, and the drone's y in each. It rests for the last 2 s."""
    rng = np.random.default_rng(seed)
    drone = Silhouette(rng, 80, 0.8, draw_shape(rng, "multirotor"))
    town = scene(0.0, seed).pictures[0][: SHAPE[0] - HORIZON, : SHAPE[1]].astype(np.float32)
    town = 140 + 12 * (town - town.mean()) / town.std()
    images, heights = [], 60 + 3 * (np.arange(105) - 20).clip(0, 55)
    for number, y in enumerate(heights):
        drawn = np.zeros(SHAPE, np.float32)
        drone.draw(drawn, np.array([128 + 8 * np.sin(number / 9), y]), 100, np.zeros(2), 1.0)
        cover = (drawn / 30).clip(0, 1)
        cover[HORIZON:] *= not is_behind
        image = np.full(SHAPE, 60, np.float32)
        image[HORIZON:] = town
        image += cover * (105 + 0.7 * drawn - image) + rng.normal(0, 1, SHAPE)
        images.append(image)
    return images, heights


@pytest.mark.parametrize("seed", [2, 4])
def test_it_keeps_its_id_in_front_of_the_town(seed):
    images, heights = descent(seed, is_behind=False)
    results = run(images, np.arange(len(images)) / RATE)
    hits = [
        d.track_id
        for result, y in zip(results[15:], heights[15:], strict=True)
        for d in result.detections
        if abs(d.y - y) < 15 and d.width > 50
    ]
    assert len(hits) >= 85 and len(set(hits)) == 1


@pytest.mark.parametrize("seed", [2, 4])
def test_its_track_does_not_stay_on_the_town_that_hides_it(seed):
    images, _ = descent(seed, is_behind=True)
    results = run(images, np.arange(len(images)) / RATE)
    assert results[20].detections
    assert not any(result.detections for result in results[-15:])


@pytest.mark.parametrize(("width", "kept"), [(90, [0, 1]), (12, [0])])
def test_a_hot_spot_in_its_middle_does_not_hide_it(width, kept):
    rows = np.array([[102, 99, 3, 3, 1, 1.0], [100, 100, width, width / 2, 1, -1.0]])
    assert non_max_suppression(rows, 3.0, 0.35).tolist() == kept
