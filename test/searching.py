"""Small simulated searches."""

import functools

import numpy as np

from irst_ros.simulation.survey import Survey, lawn_mower

SIZE, RATE = (160, 128), 5
SETTINGS = {"detector.still_targets": "hot_spot", "ground.model": "plane"}
ASSIGNMENTS = [f"--set={name}={value}" for name, value in SETTINGS.items()]
PEOPLE = np.array([(x + y / 9, y) for x in (4.0, 15.0) for y in (-5, 8, 21, 34, 47)])


@functools.cache
def two_lanes():
    """The survey, and its images and poses. Most people leave the view and come back."""
    survey = Survey(PEOPLE, SIZE)
    return survey, [(survey.render(pose), pose) for pose in lawn_mower(2, 60, 22, 1.5)]


def assert_lists_everyone_once(found, metres=0.3):
    """`found` are pairs of an id and a place."""
    apart = np.linalg.norm(np.array([place for _, place in found])[:, None] - PEOPLE, axis=2)
    pairs = {(key, person) for (key, _), person in zip(found, apart.argmin(1), strict=True)}
    assert len(pairs) == len({key for key, _ in pairs}) == len({p for _, p in pairs}) == 10
    assert apart.min(1).max() < metres
