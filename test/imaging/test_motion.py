import numpy as np
import pytest
from staging import CLEAR_SKY, footage, scene, target

from irst_ros import CameraModel
from irst_ros.detection.references import align
from irst_ros.imaging.conditioning import condition, shrunk, to_bytes
from irst_ros.imaging.front_end import FrontEnd
from irst_ros.imaging.geometry import transform
from irst_ros.imaging.local_motion import LocalMotion
from irst_ros.imaging.motion import Motion, MotionEstimator
from irst_ros.imaging.rotation import RotationAid
from irst_ros.settings import InputSettings
from irst_ros.simulation.overlay import BurntIn
from irst_ros.simulation.scenario import Scenario
from irst_ros.simulation.trials import trial


def picture_of(image):
    return FrontEnd(InputSettings(), None, image.shape)(image.astype(np.float32))


def drift(flight, frames):
    """How far the summed estimate is from the true motion, in pixels."""
    estimator, to_first = MotionEstimator(), np.eye(3)
    for time in range(frames + 1):
        to_first = to_first @ estimator.update(picture_of(flight.render(time))).to_previous
    points = np.array([[0.3, 0.3], [0.7, 0.6]]) * flight.shape[::-1]
    return np.abs(transform(to_first, points) - transform(flight.to_ground(frames), points)).max()


@pytest.mark.parametrize("size", [(256, 256), (640, 512)])
@pytest.mark.parametrize("speed", [0, 0.5, 4])
def test_twenty_steps_add_up_to_the_true_motion(size, speed):
    flight = Scenario(*size, seed=1, camera_speed=speed).flight(scene(0.0, 3))
    assert drift(flight, 20) < 0.4


@pytest.mark.parametrize("speed", [0.3, 3])
def test_burnt_in_text_does_not_hold_it_still(speed):
    flight = Scenario(320, 256, 0, seed=2, camera_speed=speed).flight(scene(0.5, 3))
    flight.sensor.burnt_in = BurntIn(np.random.default_rng(2), flight.shape, 12)
    assert drift(flight, 20) < 1.5  # held still, it would be 20 times the speed


@pytest.mark.parametrize("seed", [900, 901])
def test_a_formation_is_not_taken_for_the_scene(seed):
    assert drift(trial("formation", seed).flight, 15) < 1


def test_nor_is_a_formation_in_front_of_soft_clouds():
    assert drift(trial("formation", 107).flight, 15) < 5  # it flies 12 px


def test_a_zoom_is_followed():
    flight = Scenario(320, 256, 0).flight(scene(0.0, 3))
    flight.roll_and_zoom = lambda time: np.array([0, -0.02 * time])
    assert drift(flight, 20) < 1


def test_text_and_a_target_on_bare_sky_leave_the_motion_in_doubt():
    flight = Scenario(320, 256, 0, CLEAR_SKY, 2).flight(scene(1.2, CLEAR_SKY))
    flight.bodies = [target((160, 128), size=20, peak=120)]
    flight.sensor.burnt_in = BurntIn(np.random.default_rng(5), flight.shape, 3)
    flight.sensor.noise, estimator = 0.2, MotionEstimator()
    motions = [estimator.update(picture_of(flight.render(time))) for time in range(10)]
    assert min(motion.uncertainty for motion in motions) > 0.5


def test_local_alignment_removes_parallax():
    before = condition(scene(0.0, 3).pictures[0][:253, :254])
    now = np.vstack([before[:128], np.roll(before[128:], 5, 1)])  # the nearer half slides
    flow = LocalMotion()(to_bytes(shrunk(now)), to_bytes(shrunk(before)), np.eye(3))
    align(before, np.eye(3), flow, aligned := np.empty_like(now))
    assert np.nanmean(np.abs(aligned - now)) < 0.35 * np.abs(before - now).mean()


def test_a_jerk_is_followed_and_a_cut_is_lost():
    picture, estimator = scene(0.0, 3).pictures[0], MotionEstimator()
    views = (picture[:256, :256], picture[25:281, 50:306], scene(0.0, 4).pictures[0][:256, :256])
    _, jerk, cut = (estimator.update(picture_of(view)) for view in views)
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
        motion = estimator.update(picture_of(image))
        assert np.abs(transform(motion.to_previous, np.array([[96, 96]])) - 96).max() < 1
        assert not motion.lost
