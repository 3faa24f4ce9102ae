from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from irst_ros import CameraModel, InputError
from irst_ros.locating.bearings import bearings
from irst_ros.locating.headers import OPTICAL_TO_BODY
from irst_ros.locating.poses import Pose, pose_at
from irst_ros.locating.transform_tree import TransformTree

START = 1_700_000_000 * 10**9


def at(seconds):
    return START + round(seconds * 1e9)


def tell(tree, seconds, rotation, position=(0, 0, 0)):
    stamp = SimpleNamespace(sec=at(seconds) // 10**9, nanosec=at(seconds) % 10**9)
    transform = SimpleNamespace(
        translation=SimpleNamespace(**dict(zip("xyz", position, strict=True))),
        rotation=SimpleNamespace(**dict(zip("xyzw", rotation.as_quat(), strict=True))),
    )
    header = SimpleNamespace(stamp=stamp, frame_id="map")
    tree.add([SimpleNamespace(header=header, child_frame_id="cam", transform=transform)], False)


@pytest.mark.parametrize("hertz", [0.1, 0.5, 1.0])
@pytest.mark.parametrize("seed", range(3))
def test_late_tf_gives_poses_whose_variance_covers_their_error(hertz, seed):
    """tf at 10 Hz and up to 100 ms late, for a camera that sways and pans through ±π."""
    rng = np.random.default_rng(seed)
    sway, phase = rng.uniform(0.02, 0.3, 3), rng.uniform(0, 7, 3)

    def true(t):
        angles = sway * np.sin(2 * np.pi * hertz * t + phase)
        return Rotation.from_euler("ZYX", angles + np.array([2 + 0.5 * t, 0.3, 0]))

    tree, errors, deviations = TransformTree(), [], []
    pending = [(t + rng.uniform(0, 0.1), t) for t in np.arange(0, 5, 0.1)]
    for now in np.arange(0.4, 4, 1 / 30):
        while pending[0][0] <= now:
            t = pending.pop(0)[1]
            tell(tree, t, true(t), (3 * t, 0, 60))
        pose = pose_at(tree, "map", "cam", at(now))
        errors.append((Rotation.from_matrix(pose.rotation) * true(now).inv()).magnitude())
        deviations.append(pose.variance**0.5)
        np.testing.assert_allclose(pose.position, (3 * now, 0, 60), atol=1e-5)
    assert np.mean(np.array(errors) <= 2 * np.array(deviations) + 1e-9) >= 0.95
    acceleration = np.linalg.norm(sway) * (2 * np.pi * hertz) ** 2
    assert max(deviations) < 0.035 * (acceleration + 1)


def test_a_pose_is_exact_within_tf_and_refused_far_beyond_it():
    tree = TransformTree()
    for t in (0, 0.1, 0.2):
        tell(tree, t, Rotation.from_euler("z", t))
    pose = pose_at(tree, "map", "cam", at(0.125))
    assert (pose.variance, pose.rotation[1, 0]) == (0, pytest.approx(np.sin(0.125)))
    assert pose_at(tree, "map", "cam", at(0.4)).rotation[1, 0] == pytest.approx(np.sin(0.4))
    with pytest.raises(InputError, match=r"0\.8 s behind"):
        pose_at(tree, "map", "cam", at(1))
    with pytest.raises(InputError, match=r"'cam' to 'odom'; its frames are: cam, map"):
        pose_at(tree, "odom", "cam", at(0.1))


def test_a_poses_variance_is_added_to_the_bearings():
    target = SimpleNamespace(x=99.5, y=49.5, velocity=(0, 0), covariance=np.eye(4))
    upwards = Rotation.from_euler("y", -np.pi / 3).as_matrix() @ OPTICAL_TO_BODY
    camera = CameraModel.from_field_of_view(90, 200, 100)
    found = bearings([target], camera, Pose(upwards, variance=3e-4))[0]
    np.testing.assert_allclose(found.covariance, np.diag([16e-4, 4e-4]), atol=1e-7)
