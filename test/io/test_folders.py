"""Image folders, TIFF stacks, and the search for sequences."""

import cv2
import numpy as np
import pytest
import tifffile
from filming import ramps, write_video
from hypothesis import given
from hypothesis import strategies as st

from irst_ros import InputError
from irst_ros.imaging.image_files import read_image
from irst_ros.io.paths import find_sequences
from irst_ros.io.sequences import open_sequence
from irst_ros.io.video.writer import VideoWriter

STACK = np.random.default_rng(0).integers(0, 2**16, (5, 12, 20), np.uint16)


def write_named(folder, names):
    """Each image holds its place in `names`."""
    folder.mkdir(exist_ok=True)
    for value, name in enumerate(names):
        cv2.imwrite(str(folder / f"{name}.png"), np.full((4, 4), value, np.uint8))
    return folder


@pytest.mark.parametrize("stray", ["preview", "0_plot", "result_8"])
def test_a_stray_picture_is_named_and_renumbers_nothing(tmp_path, stray, caplog):
    frames = list(open_sequence(write_named(tmp_path, ["7", "8", "10", stray])))
    assert [(frame.number, frame.image[0, 0]) for frame in frames] == [(7, 0), (8, 1), (10, 2)]
    assert f"skipping {stray}.png" in caplog.text


def test_two_series_in_one_folder_do_not_pass_in_silence(tmp_path, caplog):
    open_sequence(write_named(tmp_path, ["left1", "left2", "right1", "right2"]))
    assert "left1.png, right1.png as one sequence" in caplog.text
    cv2.imwrite(str(tmp_path / "left1.jpg"), np.zeros((4, 4), np.uint8))
    with pytest.raises(InputError, match=r"twice, as \.jpg and \.png"):
        open_sequence(tmp_path)


@given(
    st.sets(st.integers(0, 3000), min_size=2, max_size=6).map(sorted),
    st.sampled_from(["{s}", "ir_{s}", "{s}_cam2", "{ms}", "{ms}000000", "{whole}_{rest:03}000000"]),
)
def test_times_in_names_give_the_order_and_the_stamps(tmp_path_factory, offsets, pattern):
    times = [1_700_000_000_000 + offset for offset in offsets]
    names = [pattern.format(s=ms / 1000, ms=ms, whole=ms // 1000, rest=ms % 1000) for ms in times]
    folder = write_named(tmp_path_factory.mktemp("timed"), names)
    frames = [(frame.image[0, 0], frame.nanoseconds) for frame in open_sequence(folder)]
    assert frames == [(k, ms * 10**6) for k, ms in enumerate(times)]
    assert [frame.stamp for frame in open_sequence(folder)] == [ms / 1000 for ms in times]
    assert [frame.stamp for frame in open_sequence(folder, fps=2)][:2] == [0, 0.5]


def test_a_counter_after_a_dot_is_no_time(tmp_path):
    frames = open_sequence(write_named(tmp_path, ["cam2.9", "cam2.10", "cam2.11"]), fps=None)
    assert [(f.number, f.stamp) for f in frames] == [(9, 0), (10, 1 / 30), (11, 2 / 30)]


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (STACK, {"compression": "lzw"}),
        (STACK, {"byteorder": ">", "bigtiff": True}),
        (STACK.astype(np.float32) / 7, {"imagej": True}),
    ],
)
def test_a_tiff_stack_is_a_sequence(tmp_path, pixels, options):
    tifffile.imwrite(tmp_path / "a.tif", pixels, **options)
    (path,) = find_sequences([tmp_path])
    np.testing.assert_array_equal([frame.image for frame in open_sequence(path)], pixels)


def test_tiff_frames_with_thumbnails_are_no_stacks(tmp_path):
    for number, image in enumerate(STACK):
        with tifffile.TiffWriter(tmp_path / f"{number}.tif") as tiff:
            tiff.write(image)
            tiff.write(image[::2, ::2])
    assert find_sequences([tmp_path]) == [tmp_path]
    np.testing.assert_array_equal([frame.image for frame in open_sequence(tmp_path)], STACK)


def test_colour_tiffs_give_bgr(tmp_path):
    rgb, path = STACK[:3].astype(np.uint8), tmp_path / "a.tif"
    tifffile.imwrite(path, rgb, photometric="rgb", planarconfig="separate")
    np.testing.assert_array_equal(read_image(path), np.dstack(rgb[::-1]))
    cv2.imwrite(str(path), np.dstack(rgb))
    np.testing.assert_array_equal(read_image(path), np.dstack(rgb))
    reds = np.outer([257, 0, 0], np.arange(256)).astype(np.uint16)
    tifffile.imwrite(path, rgb[0], photometric="palette", colormap=reds)
    np.testing.assert_array_equal(read_image(path), rgb[0][..., None] * [0, 0, 1])


def test_the_search_finds_every_video_and_names_all_that_it_skips(tmp_path, caplog):
    videos = [write_video(tmp_path / name, ramps(2)) for name in ("a.ts", "b.MTS")]
    videos.append(write_video(tmp_path / "c.wmv", ramps(2), "wmv2"))
    for name in ("a.csv", "a.ignore.csv", "d.seq", "d.csv", ".hidden"):
        (tmp_path / name).touch()
    write_named(tmp_path, ["plot"])
    writer = VideoWriter(tmp_path / "a.mp4", 30)  # which a.csv would fit
    writer.write(np.zeros((32, 32, 3), np.uint8))
    writer.close()
    assert find_sequences([tmp_path]) == videos
    assert "skipping a.mp4, d.csv, d.seq, plot.png:" in caplog.text
