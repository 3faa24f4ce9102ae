from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from staging import ordinary, run

from irst_ros import CameraModel, InputError
from irst_ros.locating.bearings import bearings
from irst_ros.locating.headers import OPTICAL_TO_BODY
from irst_ros.locating.poses import Pose

FOCAL = 500
K = np.array([[FOCAL, 0, 322], [0, FOCAL + 5, 250], [0, 0, 1.0]])
LENSES = {
    "plumb_bob": [-0.3, 0.12, 0.002, -0.001, -0.01],
    "rational_polynomial": [0.4, -0.1, 0.001, 0.002, 0.02, 0.7, -0.05, 0.03],
    "equidistant": [0.05, -0.02, 0.01, -0.003],
}


def bearing_of(pixel, camera, rotation=None, velocity=(0, 0)):
    target = SimpleNamespace(x=pixel[0], y=pixel[1], velocity=velocity, covariance=np.eye(4))
    return bearings([target], camera, None if rotation is None else Pose(rotation))[0]


def attitude(yaw, pitch_down=0):
    return Rotation.from_euler("ZY", [yaw, pitch_down]).as_matrix() @ OPTICAL_TO_BODY


@pytest.mark.parametrize("model", LENSES)
@pytest.mark.parametrize(("binning", "offset"), [(0, (0, 0)), (2, (40, 24))])
@pytest.mark.parametrize(
    "pose", [(0.3, -0.2), (np.pi, 0), (1, np.pi / 2)], ids=["any", "seam", "down"]
)
def test_bearings_are_within_a_tenth_of_a_pixel(model, binning, offset, pose):
    camera = CameraModel.from_calibration(K.ravel(), LENSES[model], model, (binning,) * 2, offset)
    project = cv2.fisheye.projectPoints if model == "equidistant" else cv2.projectPoints
    for x, y in [(0, 0), (1e-4, 0), (-1e-4, 0), (0.65, 0.5), (-0.6, -0.45)]:
        ray = np.array([x, y, 1]) / np.linalg.norm([x, y, 1])
        full = project(ray.reshape(1, 1, 3), np.zeros(3), np.zeros(3), K, np.array(LENSES[model]))[
            0
        ]
        pixel = (full.ravel() - offset + 0.5) / max(binning, 1) - 0.5
        found, true = bearing_of(pixel, camera, attitude(*pose)), attitude(*pose) @ ray
        azimuth, elevation = found.azimuth, found.elevation
        level = np.cos(elevation)
        from_angles = [level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)]
        assert np.linalg.norm(found.direction - true) < 0.1 / FOCAL
        assert np.linalg.norm(from_angles - true) < 0.1 / FOCAL
        assert 0 < found.covariance[0, 0] <= np.pi**2 / 3 + 1e-9


@pytest.mark.parametrize("rotation", [None, attitude(np.pi)])
def test_right_and_down_are_negative_rates_even_across_the_seam(rotation):
    camera = CameraModel.from_field_of_view(90, 200, 100)
    found = bearing_of((99.5, 49.5), camera, rotation, velocity=(10, 5))
    assert (found.azimuth_rate, found.elevation_rate) == pytest.approx((-0.1, -0.05), rel=1e-3)
    np.testing.assert_allclose(found.covariance, np.eye(2) / 100**2, atol=1e-8)


def test_a_field_of_view_gives_bearings_and_nothing_gives_none():
    images = ordinary()[0][:15]
    track = run(images, camera__field_of_view=90)[-1].tracks[0]
    assert track.bearing.azimuth == pytest.approx(np.arctan((95.5 - track.x) / 96))
    assert run(images)[-1].tracks[0].bearing is None


def test_an_unknown_lens_is_refused():
    with pytest.raises(InputError, match="'omni' is none of"):
        CameraModel.from_calibration(K.ravel(), [0.1], "omni")
