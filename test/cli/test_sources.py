"""`irst detect` on a stream, and on part of a recording."""

import signal
import subprocess

import numpy as np
import pytest
from commanding import COMMAND, irst, rows
from streaming import PASSWORD, RtspCamera, needs_server, wait_for

from irst_ros import InputError, __version__
from irst_ros.cli.common import parse_time
from irst_ros.io.excerpt import excerpt
from irst_ros.io.frame import Frame
from irst_ros.io.sequences import open_sequence


def test_the_version():
    assert irst("--version") == f"irst {__version__}\n"


def test_an_excerpt_keeps_its_frame_numbers_and_stamps(flight, tmp_path):
    output = irst("detect", flight, "--start", 0.5, "--end", "0:01.5", "--out", tmp_path / "a.csv")
    assert "30 frames" in output
    last = rows(tmp_path / "a.csv")[-1]
    assert (int(last["frame"]), float(last["stamp"])) == (44, pytest.approx(44 / 30))


def test_a_bags_excerpt_goes_by_the_time_of_recording_and_may_not_be_empty():
    frames = [Frame(k, 0.0, np.zeros(1), recorded=10**18 + k * 10**8) for k in range(10)]
    assert [frame.number for frame in excerpt(frames, 0.3, 0.6)] == [3, 4, 5]
    with pytest.raises(InputError, match=r"the last is at 0\.90 s"):
        list(excerpt(frames, 2, 3))


def test_times_are_seconds_or_a_clock():
    assert [parse_time(text, "--end") for text in (".5", "1:30", "1:00:01.5")] == [0.5, 90, 3601.5]
    for text in ("-1", "nan", "1,5", "1:"):
        with pytest.raises(InputError, match="--end"):
            parse_time(text, "--end")


@needs_server
def test_a_stream_is_watched_until_ctrl_c_and_no_file_holds_its_password(flight, tmp_path):
    images = np.array([frame.image for frame in open_sequence(flight)], float)
    images = (255 * (images - images.min()) / np.ptp(images)).astype(np.uint8)
    found, video = tmp_path / "out" / "a.csv", tmp_path / "out" / "a.mp4"
    with RtspCamera(tmp_path, images) as camera:
        command = [*COMMAND, "detect", camera.address, "--out", found, "--video", video]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
            has_found = wait_for(lambda: found.exists() and rows(found))
            process.send_signal(signal.SIGINT)
            said = process.communicate()[1]
        assert has_found, said
        assert process.returncode == 0
        assert b"detections" in said
        assert "frames" in irst("detect", camera.address, "--end", 0.5, "--out", found.parent / "b")
    assert open_sequence(video).length
    written = [file.read_bytes() for file in found.parent.rglob("*") if file.is_file()]
    assert not any(PASSWORD[:6].encode() in content for content in (said, *written))
