import numpy as np
import pytest
from staging import SIDE, footage, run, score, target

from irst_ros.imaging.front_end import FrontEnd
from irst_ros.settings import InputSettings


@pytest.mark.parametrize(("counts", "lit_share"), [(600, 1), (600, 0.5), (-600, 1), (40000, 1)])
def test_defects_are_learnt_within_two_seconds(counts, lit_share):
    rng = np.random.default_rng(0)
    bad = rng.choice(SIDE * SIDE, SIDE * SIDE // 1000, replace=False)
    front_end = FrontEnd(InputSettings(), None, (SIDE, SIDE))
    for image in footage(frames=60, speed=1)[0]:
        image = image.astype(np.float32)
        image.flat[bad] += counts * (rng.random(len(bad)) < lit_share)
        front_end(image)
    assert np.isin(bad, front_end.defects.pixels).mean() > 0.95


def test_a_target_that_a_gimbal_holds_is_no_defect():
    held = target((96, 96), (0.6, 0.2), size=0.5)
    images, labels = footage(held, frames=100, speed=0, pan=held.path)
    assert np.ptp([label.x for (label,) in labels]) < 0.01
    front_end = FrontEnd(InputSettings(), None, images[0].shape)
    for image in images:
        front_end(image.astype(np.float32))
    assert 96 * len(images[0]) + 96 not in front_end.defects.pixels


def test_a_target_that_a_gimbal_holds_in_front_of_terrain_is_found():
    held = target((96, 96), (0.6, 0.2), size=1.5)
    images, labels = footage(held, frames=60, speed=0, pan=held.path)
    assert score(run(images), labels, start=20).recall > 0.95
