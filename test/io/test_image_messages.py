from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irst_ros import InputError
from irst_ros.imaging.intensity import to_intensity
from irst_ros.io.image_messages import pixels_of

GREY = np.arange(24).reshape(4, 6) * 5
CHROMA = np.full_like(GREY, 128)
STORED = {
    "mono8": GREY.astype("u1"),
    "8UC1": GREY.astype("u1"),
    "mono16": GREY.astype("u2"),
    "16UC1": GREY.astype("u2"),
    "16SC1": GREY.astype("i2"),
    "32SC1": GREY.astype("i4"),
    "32FC1": GREY.astype("f4"),
    "bgr8": np.dstack([GREY] * 3).astype("u1"),
    "rgba8": np.dstack([GREY] * 3 + [CHROMA]).astype("u1"),
    **dict.fromkeys(["yuv422", "uyvy", "UYVY"], np.dstack([CHROMA, GREY]).astype("u1")),
    **dict.fromkeys(["yuv422_yuy2", "yuyv"], np.dstack([GREY, CHROMA]).astype("u1")),
}


def raw(encoding, pixels, padding=0, big=False):
    rows = [
        row.astype(row.dtype.newbyteorder("<>"[big])).tobytes() + b"\xff" * padding
        for row in pixels
    ]
    size = {"height": len(pixels), "width": pixels.shape[1], "step": len(rows[0])}
    return SimpleNamespace(encoding=encoding, is_bigendian=big, data=b"".join(rows), **size)


@pytest.mark.parametrize("encoding", STORED)
@pytest.mark.parametrize(("padding", "big"), [(0, False), (5, False), (12, True)])
def test_every_encoding_gives_the_same_grey(encoding, padding, big):
    message = raw(encoding, STORED[encoding], padding, big)
    np.testing.assert_array_equal(to_intensity(pixels_of(message)), GREY)


def test_rgb_becomes_bgr():
    assert pixels_of(raw("rgb8", np.array([[[1, 2, 3]]], "u1"))).tolist() == [[[3, 2, 1]]]


def compressed(format, suffix, pixels):
    return SimpleNamespace(format=format, data=cv2.imencode(suffix, pixels)[1].tobytes())


@pytest.mark.parametrize("format", ["mono16; png compressed ", "png"])
def test_png_keeps_16_bits(format):
    deep = (GREY + 20000).astype("u2")
    np.testing.assert_array_equal(pixels_of(compressed(format, ".png", deep)), deep)


def test_jpeg_that_claims_16_bits_is_read_as_8_with_a_warning(caplog):
    image = pixels_of(compressed("mono16; jpeg compressed mono8", ".jpg", STORED["mono8"]))
    assert image.dtype == np.uint8
    assert "cut a 16-bit image to 8 bits" in caplog.text


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (SimpleNamespace(encoding="bayer_rggb8"), "'bayer_rggb8' is not supported"),
        (SimpleNamespace(encoding="mono8", width=9000, height=9000), "limit is 4096×4096"),
        (raw("mono16", STORED["mono8"]), "needs rows of at least 12 bytes"),
        (compressed("16UC1; compressedDepth png", ".png", STORED["mono16"]), "10,000"),
        (SimpleNamespace(format="png", data=b"P5 5000 5000 255 "), "limit is 4096×4096"),
        (SimpleNamespace(format="png", data=b"junk"), "not an image"),
    ],
)
def test_what_cannot_be_read_says_why(message, cause):
    with pytest.raises(InputError, match=cause):
        pixels_of(message)


small = st.integers(0, 9)


@given(
    st.sampled_from(list(STORED)) | st.text(),
    small,
    small,
    st.integers(0, 40),
    st.binary(max_size=200),
)
def test_malformed_raw_messages_never_crash(encoding, width, height, step, data):
    size = {"width": width, "height": height, "step": step}
    try:
        image = pixels_of(SimpleNamespace(encoding=encoding, is_bigendian=0, data=data, **size))
    except InputError as error:
        assert str(error)
    else:
        assert image.shape[:2] == (height, width)


@given(st.sampled_from([".png", ".jpg", ".tif"]), st.integers(0, 150), st.binary(max_size=4))
def test_malformed_compressed_messages_never_crash(suffix, place, junk):
    message = compressed("", suffix, STORED["mono8"])
    message.data = message.data[:place] + junk + message.data[place + 2 :]
    try:
        assert pixels_of(message).size
    except InputError as error:
        assert "compressed image" in str(error)
