import numpy as np
import pytest
import shapely
from scipy.spatial.transform import Rotation

from irst_ros import Anchor, CameraModel, Pose
from irst_ros.locating.headers import OPTICAL_TO_BODY
from irst_ros.locating.outlines import border_in_picture
from irst_ros.zones import Zone

SHAPE = 256, 320
K = [300, 0, 160, 0, 300, 128, 0, 0, 1]
CAMERAS = [
    CameraModel.from_field_of_view(3, 320, 256),
    CameraModel.from_calibration(K, [-0.3, 0.08, 0, 0, 0]),
    CameraModel.from_calibration(K, [0.05, 0, 0, 0], "equidistant"),
]
ANCHOR = Anchor(np.zeros(3), 47.0, 8.0)


def pose(azimuth, elevation):
    turn = Rotation.from_euler("ZY", (azimuth, -elevation), degrees=True).as_matrix()
    return Pose(turn @ OPTICAL_TO_BODY, np.array([0, 0, 52.0]), anchor=ANCHOR)


def rays_along(text, camera, view):
    pieces = border_in_picture(Zone.parse(text), camera, view, 2, SHAPE)
    pixels = np.vstack([*pieces, *((piece[1:] + piece[:-1]) / 2 for piece in pieces)])
    assert np.ptp(pixels, axis=0).max() > 250
    return camera.rays(pixels) @ view.rotation.T


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize("azimuth", [60, 180, -100])
def test_a_border_of_angles_follows_a_pan(camera, azimuth):
    x, y, z = rays_along("a angles 10,20 350,80", camera, pose(azimuth, 20.3)).T
    np.testing.assert_allclose(np.degrees(np.arctan2(z, np.hypot(x, y))), 20, atol=0.02)


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize("space", ["ground", "latlon"])
def test_a_border_on_the_ground_that_passes_behind_the_camera(camera, space):
    corners = np.array([(-500, 0.3, 0), (120, 0.3, 0), (120, 300, 0)])
    given = corners[:, :2] if space == "ground" else ANCHOR.degrees(corners)
    rays = rays_along(f"a {space} {' '.join(f'{a},{b}' for a, b in given)}", camera, pose(0, -45))
    points = shapely.points(rays[:, :2] * 50 / -rays[:, 2:])
    assert shapely.distance(points, shapely.LinearRing(corners[:, :2])).max() < 0.1


@pytest.mark.parametrize(
    ("text", "view"),
    [
        ("a angles 170,-5 190,5", None),
        ("a angles 50,0 60,5", pose(0, 0)),
        ("a ground 0,0 9,9", None),
    ],
)
def test_what_is_behind_aside_or_unknown_is_not_drawn(text, view):
    assert border_in_picture(Zone.parse(text), CAMERAS[1], view, 0, SHAPE) == []
