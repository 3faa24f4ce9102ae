from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from staging import ordinary, pipeline

from irst_ros import CameraModel, InputError
from irst_ros.locating.calibration import camera_of, is_rectified
from irst_ros.locating.headers import OPTICAL_TO_BODY, optical_to_camera
from irst_ros.settings import CameraSettings

K = np.array([[500, 0, 322], [0, 505, 250], [0, 0, 1.0]])
D = np.array([-0.3, 0.12, 0.002, -0.001, -0.01])


def info(**fields):
    roi = SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0)
    usual = {"width": 640, "height": 512, "k": K.ravel(), "d": D, "distortion_model": "plumb_bob"}
    unset = {"r": np.zeros(9), "p": np.zeros(12), "binning_x": 0, "binning_y": 0, "roi": roi}
    return SimpleNamespace(**usual | unset | fields)


def model_for(shape, camera=None, **settings):
    return pipeline(**settings).prepare(np.zeros(shape, np.uint8), 0, camera, None).camera


@pytest.mark.parametrize("size", [(320, 256), (1280, 1024), (213, 171)])
def test_a_resized_image_sees_along_the_same_rays(size):
    camera, pixels = camera_of(info(), False), np.array([[30, 40], [600, 300.0]])
    resized = (pixels + 0.5) * size / (640, 512) - 0.5
    found = model_for(size[::-1], camera).rays(resized)
    np.testing.assert_allclose(found, camera.rays(pixels), atol=1e-7)


def test_a_binned_roi_is_not_taken_for_a_resized_image():
    roi = SimpleNamespace(x_offset=40, y_offset=24, width=320, height=256)
    camera = model_for((128, 160), camera_of(info(roi=roi, binning_x=2, binning_y=2), False))
    whole = camera_of(info(), False)
    np.testing.assert_allclose(camera.rays([[0, 0]]), whole.rays([[40.5, 24.5]]), atol=1e-7)


def test_a_calibration_of_another_shape_is_not_used(caplog):
    assert model_for((360, 640), camera_of(info(), False)) is None
    assert "for 640×512 images, but these are 640×360" in caplog.text


@pytest.mark.parametrize(
    ("shape", "settings", "centre"),
    [
        ((384, 256), {}, (127.5, 95.5)),
        ((384, 256), {"input__crop_bottom": 200}, (127.5, 95.5)),
        ((384, 256), {"input__crop_known_layouts": False}, (127.5, 191.5)),
        ((514, 640), {}, (319.5, 256.5)),
        ((200, 256), {"input__crop_top": 60, "input__crop_left": 9}, (127.5, 99.5)),
    ],
)
def test_the_optical_axis_meets_the_middle_of_what_the_lens_made(shape, settings, centre):
    camera = model_for(shape, camera__field_of_view=90, **settings)
    rays = camera.rays([centre, (-0.5, centre[1])])
    np.testing.assert_allclose(rays, [[0, 0, 1], [-(0.5**0.5), 0, 0.5**0.5]], atol=1e-9)


@pytest.mark.parametrize(("shape", "size"), [((384, 256), (256, 192)), ((122, 160), (160, 120))])
def test_a_packed_frame_takes_the_calibration_of_its_picture(shape, size):
    camera = CameraModel.from_field_of_view(50, *size)
    np.testing.assert_allclose(model_for(shape, camera).matrix, camera.matrix, atol=1.01)


def test_a_rectified_pixel_sees_what_its_raw_pixel_sees():
    turn = Rotation.from_rotvec([0.02, -0.03, 0.01]).as_matrix()
    p = np.array([[430, 0, 315, -40], [0, 430, 260, 0], [0, 0, 1, 0.0]])
    maps = cv2.initUndistortRectifyMap(K, D, turn, p[:, :3], (640, 512), cv2.CV_32FC1)
    message, (x, y) = info(r=turn.ravel(), p=p.ravel()), (90, 420)
    raw = camera_of(message, False).rays([[maps[0][y, x], maps[1][y, x]]])
    np.testing.assert_allclose(camera_of(message, True).rays([[x, y]]), raw, atol=1e-5)
    with pytest.raises(InputError, match="p is empty"):
        camera_of(info(), True)


def test_names_tell_rectified_topics_and_body_frames():
    topics = ["/a/image_rect", "/image_rect_color", "/a/rect/image", "/rect_cam/image", "/direct"]
    assert [is_rectified(topic, CameraSettings()) for topic in topics] == [1, 1, 1, 0, 0]
    assert is_rectified("/image", CameraSettings(image_kind="rectified"))
    frames = {"camera": 0, "cam_optical_link": 0, "camera_link": 1, "x500/base/thermal": 1}
    for name, is_body in frames.items():
        header = SimpleNamespace(frame_id=name)
        assert (optical_to_camera(header, CameraSettings()) is OPTICAL_TO_BODY) == is_body
        assert optical_to_camera(header, CameraSettings(frame_is_optical=True))[0, 0] == 1


@pytest.mark.parametrize("fixed_frame", ["", "map"])
@pytest.mark.parametrize("first", [None, OPTICAL_TO_BODY])
@pytest.mark.parametrize("second", [None, OPTICAL_TO_BODY])
def test_a_repeated_frame_never_gives_a_bearing_in_another_frame(fixed_frame, first, second):
    runner = pipeline(camera__field_of_view=30, camera__fixed_frame=fixed_frame)
    images = ordinary()[0][:20]
    for k, image in enumerate(images):
        runner.process(image, k / 30, None, first)
    bearing = runner.process(images[-1], 20 / 30, None, second).tracks[0].bearing
    if first is not second or (fixed_frame and second is None):
        assert bearing is None
    else:
        assert bearing.direction[2 if second is None else 0] > 0.9
