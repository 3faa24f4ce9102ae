import os
from contextlib import closing
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest
from filming import NO_B_FRAMES, number_of, packets_of, ramps, write_video

from irst_ros import InputError
from irst_ros.imaging.intensity import to_intensity
from irst_ros.io.image_messages import codec_of
from irst_ros.io.sequences import open_sequence
from irst_ros.io.video.packets import PacketDecoder
from irst_ros.io.video.writer import VideoWriter

QUIET_H265 = {"x265-params": "log-level=none:pools=none:keyint=10"}


@pytest.mark.parametrize(
    ("name", "codec", "layout", "bits"),
    [
        ("a.mkv", "ffv1", "gray10le", 10),
        ("a.mkv", "ffv1", "gray12le", 12),
        ("a.mkv", "ffv1", "gray14le", 14),
        ("a.avi", "ffv1", "gray16le", 16),
        ("a.mov", "png", "gray16be", 16),
        ("a.mkv", "ffv1", "yuv420p10le", 10),
    ],
)
def test_deep_grey_keeps_every_count(tmp_path, name, codec, layout, bits):
    images = np.random.default_rng(0).integers(0, 2**bits, (3, 30, 50), np.uint16)
    frames = list(open_sequence(write_video(tmp_path / name, images, codec, layout)))
    assert {frame.image.dtype for frame in frames} == {np.dtype(np.uint16)}
    np.testing.assert_array_equal([frame.image for frame in frames], images)


def test_deep_grey_that_is_stored_as_colour_keeps_its_depth(tmp_path):
    images = np.random.default_rng(0).integers(7000, 7200, (1, 30, 50), np.uint16)
    (frame,) = open_sequence(write_video(tmp_path / "a.mkv", images, "ffv1", "gbrp16le"))
    np.testing.assert_array_equal(frame.image, images[0])


@pytest.mark.parametrize(
    ("codec", "layout"),
    [("ffv1", "yuv420p"), ("ffv1", "gray"), ("mjpeg", "yuvj420p"), ("ffv1", "bgr0")],
)
def test_tinted_grey_with_a_red_mark_comes_out_grey_at_its_own_levels(tmp_path, codec, layout):
    grey = np.tile(np.arange(4, 250, dtype=np.uint8), (64, 1))
    tinted = np.dstack([grey + 3, grey, grey])
    tinted[:8, :30] = 0, 0, 255
    (frame,) = open_sequence(write_video(tmp_path / "a.mkv", [tinted], codec, layout))
    assert (frame.image.shape, frame.image.dtype) == (grey.shape, np.uint8)
    np.testing.assert_allclose(frame.image[16:].astype(int), grey[16:], atol=2)


def test_a_rainbow_video_that_begins_in_black_gives_heat(tmp_path):
    heat = np.tile(np.arange(256, dtype=np.uint8), (32, 1))
    images = [np.zeros_like(heat), cv2.applyColorMap(heat, cv2.COLORMAP_JET)]
    _, frame = open_sequence(write_video(tmp_path / "a.mp4", images))
    assert np.abs(to_intensity(frame.image) - heat).mean() < 3


def test_frames_keep_their_own_stamps_unless_a_rate_is_given(tmp_path):
    times = [0, 40, 80, 500, 540, 1300]
    path = write_video(tmp_path / "a.mp4", ramps(6), milliseconds=times)
    assert [1000 * frame.stamp for frame in open_sequence(path)] == pytest.approx(times)
    assert [frame.stamp for frame in open_sequence(path, fps=2)] == [0, 0.5, 1, 1.5, 2, 2.5]


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        *((f"a.{suffix}", "libx264") for suffix in ("mp4", "mkv", "avi", "ts", "MTS", "h264")),
        ("a.wmv", "wmv2"),
        ("a.mpg", "mpeg2video"),
    ],
)
def test_each_container_gives_every_frame_in_order_and_in_time(tmp_path, name, codec, caplog):
    frames = list(open_sequence(write_video(tmp_path / name, ramps(), codec)))
    assert [(frame.number, number_of(frame.image)) for frame in frames] == [
        (k, k) for k in range(30)
    ]
    assert [frame.stamp for frame in frames] == pytest.approx(np.arange(30) / 25)
    assert not caplog.text


def spoil(path, *positions):
    """Overwrites these packets, and gives their frames' numbers."""
    packets, content = packets_of(path), path.read_bytes()
    for position in positions:
        _, place, data = packets[position]
        start = content.index(data, place)
        content = content[:start] + b"\xff" * len(data) + content[start + len(data) :]
    path.write_bytes(content)
    return [packets[position][0] for position in positions]


@pytest.mark.parametrize("first", range(1, 28, 2))
def test_after_any_damage_numbers_and_stamps_stay_in_step(tmp_path, first):
    path = write_video(tmp_path / "a.mp4", ramps(40), options=NO_B_FRAMES | {"bf": "3"})
    spoil(path, first, first + 1)
    frames = list(open_sequence(path))
    assert [frame.number for frame in frames] == [round(25 * frame.stamp) for frame in frames]
    assert frames[-1].number == number_of(frames[-1].image) == 39


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.avi", "mjpeg")])
def test_a_damaged_packet_costs_its_own_frame_and_renumbers_none(tmp_path, name, codec, caplog):
    layout, options = ("yuvj420p", {}) if codec == "mjpeg" else ("yuv420p", NO_B_FRAMES)
    (lost,) = spoil(path := write_video(tmp_path / name, ramps(), codec, layout, options), 18)
    frames = list(open_sequence(path))
    assert [frame.number for frame in frames] == [k for k in range(30) if k != lost]
    assert (number_of(frames[-1].image), frames[-1].stamp) == (29, pytest.approx(29 / 25))
    assert "damaged; read 29 of its 30 frames" in caplog.text


def test_a_video_that_was_cut_short_says_so(tmp_path, caplog):
    path = write_video(tmp_path / "a.mkv", ramps(), "ffv1", "gray")
    os.truncate(path, packets_of(path)[15][1])
    assert len(list(open_sequence(path))) == 15
    assert "15 of its 30 frames" in caplog.text


def test_a_phones_video_is_set_upright(tmp_path):
    path = write_video(tmp_path / "a.mp4", ramps(1))
    plain, turned = (1, 0, 0, 0, 1), (0, 1, 0, -1, 0)  # the second is a quarter turn clockwise
    plain, turned = ((np.array(m) << 16).astype(">i4").tobytes() for m in (plain, turned))
    before, _, after = path.read_bytes().rpartition(plain)
    path.write_bytes(before + turned + after)
    (frame,) = open_sequence(path)
    np.testing.assert_allclose(frame.image.astype(int), np.rot90(ramps(1)[0], -1), atol=4)


@pytest.mark.parametrize("name", ["a.mp4", "a.mov", "a.mkv", "a.avi"])
def test_a_written_video_is_h264_that_keeps_the_stamps(tmp_path, name):
    stamps = np.array([0, 1, 2, 5, 6]) / 9
    with closing(VideoWriter(tmp_path / name, 9)) as writer:
        for image, stamp in zip(ramps(5, (47, 63)), stamps, strict=True):
            writer.write(np.dstack([image] * 3), 1.7e9 + stamp)
    with av.open(str(tmp_path / name)) as container:
        context = container.streams.video[0].codec_context
        assert (context.name, context.pix_fmt) == ("h264", "yuv420p")
    frames = list(open_sequence(tmp_path / name))
    assert [number_of(frame.image) for frame in frames] == list(range(5))
    assert [frame.stamp for frame in frames] == pytest.approx(stamps, abs=0.001)


def messages(tmp_path, codec, options, name):
    packets = packets_of(write_video(tmp_path / "a.ts", ramps(), codec, options=options))
    return [(number, SimpleNamespace(format=name, data=data)) for number, _, data in packets]


@pytest.mark.parametrize(
    ("codec", "options", "name"), [("libx264", {}, "h264"), ("libx265", QUIET_H265, "H265")]
)
def test_each_picture_of_a_topic_comes_with_its_own_message(tmp_path, codec, options, name):
    decoder, pictures = PacketDecoder(), []
    for number, message in messages(tmp_path, codec, options, name):
        pictures += decoder.decode(message, number)
    pictures += decoder.flush()
    assert [(tag, number_of(image)) for tag, image in pictures] == [(k, k) for k in range(30)]


def test_a_topic_that_is_joined_late_starts_at_a_key_frame_with_no_delay(tmp_path):
    decoder, stream = PacketDecoder(), messages(tmp_path, "libx264", NO_B_FRAMES, "h264")
    complaints = []
    for number, message in [*stream[5:10] * 20, (0, SimpleNamespace(encoding="h264", data=b""))]:
        try:
            assert not decoder.decode(message, number)
        except InputError as error:
            complaints.append(str(error))
    assert "key frame" in complaints[0]
    assert "empty" in complaints[-1]
    for number, message in stream[10:]:
        ((tag, image),) = decoder.decode(message, number)
        assert tag == number_of(image) == number


def test_still_pictures_are_no_video():
    names = ["mono16; png compressed ", "jpeg", "hevc", "bgr8; libx264"]
    assert [codec_of(SimpleNamespace(format=name)) for name in names] == ["", "", "hevc", "h264"]


def test_a_tag_that_is_not_utf_8_does_no_harm(tmp_path):
    path = write_video(tmp_path / "a.avi", ramps(2), "ffv1", "gray")
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"\xc9\xe3\xcf\xf1"))
    assert len(list(open_sequence(path))) == 2


@pytest.mark.parametrize("name", ["a.mkv", "a.ts"])
def test_where_whole_packets_vanish_the_stamps_give_the_numbers(tmp_path, name, caplog):
    noise = np.random.default_rng(0).integers(0, 20, (40, 48, 64), np.uint8)
    path = write_video(tmp_path / name, ramps(40) + noise, options=NO_B_FRAMES)
    content, packets = bytearray(path.read_bytes()), packets_of(path)
    start, end = packets[13][1] + 400, packets[17][1]
    content[start:end] = bytes(end - start)
    path.write_bytes(content)
    frames = list(open_sequence(path))
    assert len(frames) < 39
    assert (frames[-1].number, frames[-1].stamp) == (39, pytest.approx(39 / 25))
    assert "damaged" in caplog.text
