import numpy as np
import pytest
from staging import CLEAR_SKY, footage, scene

from irst_ros import CameraModel
from irst_ros.imaging.conditioning import condition, thumbnail
from irst_ros.imaging.geometry import transform
from irst_ros.imaging.motion import Motion, MotionEstimator
from irst_ros.imaging.rotation import RotationAid
from irst_ros.simulation.scenario import Scenario


@pytest.mark.parametrize("size", [(256, 256), (640, 512)])
@pytest.mark.parametrize("speed", [0, 0.5, 4])
def test_twenty_steps_add_up_to_the_true_motion(size, speed):
    flight = Scenario(*size, seed=1, camera_speed=speed).flight(scene(0.0, 3))
    estimator, to_first = MotionEstimator(), np.eye(3)
    for time in range(21):
        to_first = (
            to_first @ estimator.update(*thumbnail(condition(flight.render(time)))).to_previous
        )
    points = np.array([[0.3, 0.3], [0.7, 0.6]]) * size
    np.testing.assert_allclose(
        transform(to_first, points), transform(flight.to_ground(20), points), atol=0.4
    )


def test_a_jerk_is_followed_and_a_cut_is_lost():
    picture, estimator = scene(0.0, 3).pictures[0], MotionEstimator()
    views = (picture[:256, :256], picture[25:281, 50:306], scene(0.0, 4).pictures[0][:256, :256])
    _, jerk, cut = (estimator.update(*thumbnail(condition(view))) for view in views)
    np.testing.assert_allclose(
        transform(jerk.to_previous, np.array([[99, 99]])), [[149, 124]], atol=0.2
    )
    assert cut.lost


@pytest.mark.parametrize("seen", [Motion(np.eye(3), 0, is_known=False), Motion(np.eye(3), 0.9)])
def test_a_rotation_gives_the_motion_that_a_bare_picture_hides(seen):
    camera, aid = CameraModel.from_field_of_view(90, 200, 100), RotationAid(np.zeros(2), (100, 200))
    cos, sin = np.cos(0.1), np.sin(0.1)
    aid.correct(seen, camera, np.eye(3))
    motion = aid.correct(seen, camera, np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]]))
    centre = np.array([[99.5, 49.5]])
    np.testing.assert_allclose(
        transform(motion.to_previous, centre) - centre, [[100 * np.tan(0.1), 0]], atol=1e-9
    )


def test_noise_on_a_clear_sky_gives_no_motion_and_loses_no_history():
    estimator = MotionEstimator()
    images, _ = footage(sky=1.2, seed=CLEAR_SKY, speed=0, frames=20)
    for image in images:
        motion = estimator.update(*thumbnail(condition(image)))
        assert np.abs(transform(motion.to_previous, np.array([[96, 96]])) - 96).max() < 1
        assert not motion.lost
