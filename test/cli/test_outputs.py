"""Nothing is lost: not to an output, a signal or a full disk."""

import functools
import os
import resource
import shutil
import signal
import subprocess
import time

import pytest
from commanding import COMMAND, irst, rows
from filming import ramps, write_video

from irst_ros import InputError
from irst_ros.io.bags.recording import Recording
from irst_ros.io.overwriting import refuse_label_path, refuse_replacing
from irst_ros.io.sequences import open_sequence


@pytest.fixture
def clip(tmp_path):
    return write_video(tmp_path / "clip.mp4", ramps(3))


@pytest.mark.parametrize(
    "name", ["clip.csv", "clip.CSV", "clip.ignore.csv", "data_label/clip.csv", "clip_masks"]
)
def test_no_output_goes_where_any_recordings_labels_are_sought(clip, name):
    with pytest.raises(InputError, match=r"labels of .*clip\.mp4"):
        refuse_label_path(clip.parent / name)
    refuse_label_path(clip.with_name("clip_found.csv"), clip)


def test_the_commands_refuse_before_they_write(clip):
    other = shutil.copy(clip, clip.with_name("other.mp4"))
    before = {file: file.read_bytes() for file in clip.parent.iterdir()}
    assert "labels of" in irst("detect", clip, "--out", clip.with_suffix(".csv"), status=1)
    assert "labels of" in irst("eval", clip, "--out", clip.with_name("clip_masks"), status=1)
    assert "is an input" in irst("detect", clip, "--video", clip, status=1)
    found = clip.with_name("found.csv")
    assert "exists" in irst("detect", clip, "--out", found, "--video", other, status=1)
    assert {file: file.read_bytes() for file in clip.parent.iterdir()} == before


@pytest.mark.parametrize(("out", "file"), [("a.csv", "a.csv"), ("a", "a/a.mcap")])
def test_a_command_runs_twice_but_spares_what_was_edited_or_renamed(clip, tmp_path, out, file):
    command = ["detect", clip, "--out", tmp_path / out, "--video", tmp_path / "v.mkv"]
    irst(*command)
    irst(*command)
    edited = (tmp_path / file).read_bytes() + b"1,0.03,5,5,2,2,1,1\n"
    (tmp_path / file).write_bytes(edited)
    assert "not an unedited result" in irst(*command, status=1)
    assert (tmp_path / file).read_bytes() == edited
    with pytest.raises(InputError, match="exists"):
        refuse_replacing((tmp_path / "v.mkv").rename(tmp_path / "kept.mkv"))


@pytest.mark.parametrize(
    ("number", "out", "video"),
    [
        (signal.SIGINT, "a.csv", "a.mp4"),
        (signal.SIGTERM, "a.csv", "a.avi"),
        (signal.SIGHUP, "a", "a.mp4"),
        (signal.SIGKILL, "a", "a.mp4"),
        (signal.SIGKILL, "a.csv", "a.mkv"),
    ],
)
def test_an_interrupted_run_leaves_readable_files(flight, tmp_path, number, out, video):
    (long := tmp_path / "long").mkdir()
    for k in range(5000):
        (long / f"{k}.png").symlink_to(flight / f"{k % 60}.png")
    out, video = tmp_path / out, tmp_path / video
    command = [*COMMAND, "detect", long, "--out", out, "--video", video]
    growing, enough = (out, 3000) if out.suffix else (out / "a.mcap", 80_000)

    def listen():  # a shell that runs the tests in the background makes them ignore these
        for ignored in (signal.SIGINT, signal.SIGHUP):
            signal.signal(ignored, signal.SIG_DFL)

    with subprocess.Popen(command, preexec_fn=listen) as process:
        while process.poll() is None and (not growing.exists() or growing.stat().st_size < enough):
            time.sleep(0.01)
        process.send_signal(number)
    if out.suffix:
        done = max(int(row["frame"]) for row in rows(out) if row["track_id"].isdigit())
    else:
        done = len(Recording(out).stamps("/irst/detections"))
        assert (out / "metadata.yaml").exists() == (number != signal.SIGKILL)
    assert 20 < done < 500
    assert len(list(open_sequence(video))) >= done - 20 * (number == signal.SIGKILL)


@pytest.mark.parametrize("option", [("--video", "a.mp4"), ("--out", "a.csv"), ("--out", "a")])
def test_a_full_disk_is_an_error(flight, clip, tmp_path, option):
    fill = functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (1500, 1500))
    command = [*COMMAND, "detect", flight, *option]
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(
        command, cwd=tmp_path, env=environment, preexec_fn=fill, capture_output=True, text=True
    )
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "File too large" in done.stderr
