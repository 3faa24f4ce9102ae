import functools
import signal
import subprocess
import time

import cv2
import pytest
from bagging import START, write_bag
from commanding import COMMAND, irst, rows
from rosbags.highlevel import AnyReader

from irst_ros.io.sequences import open_sequence


def test_a_folder_and_a_bag_give_the_same_rows_and_a_bag_can_be_written(flight, tmp_path):
    bag = write_bag(tmp_path / "bag", [frame.image for frame in open_sequence(flight)], yaw=1.0)
    irst("detect", flight, "--out", tmp_path / "folder.csv", "--video", tmp_path / "a.mp4")
    irst("detect", bag, "--out", tmp_path / "bag.csv")
    irst("detect", bag, "--out", tmp_path / "out", "--set", "camera.fixed_frame=map")
    from_folder, from_bag = rows(tmp_path / "folder.csv"), rows(tmp_path / "bag.csv")
    assert ",".join(from_folder[0]) == "frame,stamp,x,y,w,h,score,track_id"
    assert [row | {"stamp": 0} for row in from_folder] == [row | {"stamp": 0} for row in from_bag]
    assert cv2.VideoCapture(str(tmp_path / "a.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == 60
    with AnyReader([tmp_path / "out"]) as reader:
        messages = [reader.deserialize(data, c.msgtype) for c, _, data in reader.messages()]
    assert len(messages) == 120
    assert messages[0].header.stamp.sec == START // 10**9
    tracks = [m for m in messages if hasattr(m, "tracks")][-1]
    assert tracks.bearing_frame == "map"
    assert tracks.tracks[0].bearing.azimuth == pytest.approx(1.0, abs=0.25)


def test_lock_and_tracker_only(flight, tmp_path):
    truth = [row for row in rows(flight.with_suffix(".csv")) if row["track_id"] == "1"]
    pixel = f"{truth[0]['x']},{truth[0]['y']}"
    irst("detect", flight, "--lock", pixel, "--tracker-only", "--out", tmp_path / "a.csv")
    found = [float(row["x"]) for row in rows(tmp_path / "a.csv")]
    assert found == pytest.approx([float(row["x"]) for row in truth], abs=2)
    assert "needs --lock" in irst("detect", flight, "--tracker-only", status=1)


def test_no_output_overwrites_an_input(flight, tmp_path):
    labels = flight.with_suffix(".csv")
    before = labels.read_bytes()
    assert "is an input" in irst("detect", flight, "--out", labels, status=1)
    assert "never overwritten" in irst("detect", flight, "--out", flight, status=1)
    assert "exists" in irst("simulate", flight, status=1)
    assert labels.read_bytes() == before
    irst("detect", flight, "--video", video := tmp_path / "a.mp4")
    assert "is an input" in irst("detect", video, "--video", video, status=1)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_readable_files(flight, tmp_path, number):
    (long := tmp_path / "long").mkdir()
    for k in range(3000):
        (long / f"{k}.png").symlink_to(flight / f"{k % 60}.png")
    out, video = tmp_path / "a.csv", tmp_path / "a.mp4"
    command = [*COMMAND, "detect", long, "--out", out, "--video", video]
    # A shell that runs the tests in the background makes them ignore SIGINT.
    listen = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, preexec_fn=listen) as process:
        while process.poll() is None and (not out.exists() or out.stat().st_size < 500):
            time.sleep(0.01)
        process.send_signal(number)
    assert all(row["track_id"].isdigit() for row in rows(out))
    assert 0 < len(list(open_sequence(video))) < 3000


def test_bench_compares_with_the_paper_network():
    assert "× the paper network's speed" in irst(
        "bench", "--frames", 3, "--rounds", 1, "--size", "64x48"
    )
