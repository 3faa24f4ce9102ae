from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from irst_ros import Anchor, CameraModel, InputError
from irst_ros.locating.bearings import bearings
from irst_ros.locating.earth import Anchoring
from irst_ros.locating.ground import ELLIPSE_95, positions
from irst_ros.settings import GroundSettings
from irst_ros.simulation.survey import disturbed, looking

CAMERA = CameraModel.from_field_of_view(45, 641, 513)
PLANE = GroundSettings(model="plane", height=5)


def position(pose, x=320, y=256, ground=PLANE, variance=0.1):
    target = SimpleNamespace(x=x, y=y, velocity=(0, 0), covariance=variance * np.eye(4))
    return positions(bearings([target], CAMERA, pose), pose, ground)[0]


def test_the_centre_of_a_camera_that_looks_east_and_down():
    assert position(looking((1, 2, 65), 90, 45)).point == pytest.approx([61, 2, 5])


def test_no_range_is_invented():
    assert position(looking((0, 0, 65), 0, 11))
    assert not position(looking((0, 0, 65), 0, 9))
    assert not position(looking((0, 0, 4), 0, -45))
    assert not position(looking((0, 0, 4), 0, 45))
    assert not position(looking((0, 0, 65), 0, 45), ground=GroundSettings())


@pytest.mark.parametrize(("depression", "x", "y"), [(90, 320, 256), (90, 600, 20), (45, 100, 50)])
@pytest.mark.parametrize("noise", [0.3, 30])
def test_95_in_100_truths_lie_in_their_ellipses(depression, x, y, noise):
    rng, pose = np.random.default_rng(0), looking((0, 0, 65), 30, depression)
    truth, inside = position(pose, x, y).point, []
    for _ in range(400):
        found = position(disturbed(pose, PLANE, rng), *rng.normal((x, y), noise), variance=noise**2)
        error = (found.point - truth)[:2]
        inside.append(error @ np.linalg.solve(found.covariance[:2, :2], error) < ELLIPSE_95)
    assert 0.91 < np.mean(inside) < 0.98


def test_latitude_and_longitude_also_across_the_date_line():
    """At 60°, a degree is 111,412 m northwards and 55,800 m eastwards."""
    anchor = Anchor(np.array([100, 0, 5]), 60, 179.9999)
    found = position(replace(looking((155.8, -111.412, 65), 0, 90), anchor=anchor))
    assert found.degrees == pytest.approx((59.999, -179.9991), abs=1e-7)


def test_a_fixed_frame_whose_x_is_north_gives_no_latitudes():
    for way, is_right in (((0, 55.7, 0), True), ((55.7, 0, 0), False)):
        anchoring = Anchoring()
        for step in (0, 1):
            fix = SimpleNamespace(latitude=60 + step / 2000, longitude=10, altitude=np.nan)
            anchoring.add(fix, step * np.array(way))
        if is_right:
            assert anchoring.anchor().latitude == fix.latitude
        else:
            with pytest.raises(InputError, match="needs x east and y north"):
                anchoring.anchor()
