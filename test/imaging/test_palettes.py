import cv2
import numpy as np
import pytest

from irst_ros.imaging.intensity import to_intensity


def scene():
    noise = np.random.default_rng(0).normal(size=(120, 160)).astype(np.float32)
    return cv2.normalize(cv2.GaussianBlur(noise, (0, 0), 6), None, 0, 255, cv2.NORM_MINMAX, 0)


def compressed(image):
    return cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 80])[1], 1)


@pytest.mark.parametrize("palette", [cv2.COLORMAP_JET, cv2.COLORMAP_TURBO, cv2.COLORMAP_RAINBOW])
def test_a_rainbow_is_mapped_back_to_heat(palette):
    picture = cv2.applyColorMap(scene(), palette)
    assert np.abs(to_intensity(picture) - scene()).max() <= 2
    picture[:20] = 0  # a black bar, with text on it
    cv2.putText(picture, "12:00", (5, 15), cv2.FONT_HERSHEY_PLAIN, 1, (255, 255, 255))
    with_alpha = cv2.cvtColor(compressed(picture), cv2.COLOR_BGR2BGRA)
    assert np.abs(to_intensity(with_alpha) - scene())[32:].mean() < 3


def test_the_colour_wheel_runs_from_blue_to_red():
    hue = (120 - scene() * (120 / 255)).astype(np.uint8)
    picture = cv2.cvtColor(np.dstack([hue, *[np.full_like(hue, 255)] * 2]), cv2.COLOR_HSV2BGR)
    assert np.corrcoef(to_intensity(picture).ravel(), scene().ravel())[0, 1] > 0.999


@pytest.mark.parametrize(
    "palette", [cv2.COLORMAP_INFERNO, cv2.COLORMAP_HOT, cv2.COLORMAP_BONE, cv2.COLORMAP_OCEAN]
)
def test_brightness_is_kept_where_it_follows_heat(palette):
    picture = compressed(cv2.applyColorMap(scene(), palette))
    np.testing.assert_array_equal(to_intensity(picture), cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY))


def test_a_coloured_mark_does_not_make_a_grey_picture_a_rainbow():
    picture = np.dstack([scene()] * 3)
    picture[:8] = 0, 0, 255
    np.testing.assert_array_equal(to_intensity(picture)[8:], scene()[8:])
