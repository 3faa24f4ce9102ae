import itertools
import traceback
from pathlib import Path

import numpy as np
import pytest
from filming import number_of, ramps
from streaming import FPS, PASSWORD, RtspCamera, needs_server, wait_for

from irst_ros import InputError
from irst_ros.io.paths import find_sequences
from irst_ros.io.video.address import StreamAddress
from irst_ros.io.video.stream import Stream


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("rtsp://me:p@ss@cam:554/a?b=1", "rtsp://me:p%40ss@cam:554/a?b=1"),
        (" RTSP://me:p%2Fs:s@cam:554/a\n", "rtsp://me:p%2Fs%3As@cam:554/a"),
        ("rtsp://me@cam:554/a", "rtsp://me:from%2F%2541@cam:554/a"),
        ("rtsp://cam:554/user=me_password=pass", "rtsp://cam:554/user=me_password=pass"),
    ],
)
def test_only_the_host_of_an_address_is_shown(typed, meant, monkeypatch):
    monkeypatch.setenv("IRST_STREAM_PASSWORD", "from/%41")
    address = StreamAddress.parse(typed)
    assert address.secret == meant
    assert repr(address) == "StreamAddress(shown='rtsp://cam:554')"


@pytest.mark.parametrize(
    "typed",
    ["rtsp://me:4711/x@cam/a", "rtsp://me:x#4711@cam", "rtsp://me:x4711", "http://me:4711@cam/a"],
)
def test_an_unclear_address_is_refused_and_not_repeated(typed):
    for take in (StreamAddress.parse, lambda text: find_sequences([Path(text)])):
        with pytest.raises(InputError, match="address") as refusal:
            take(typed)
        assert "4711" not in str(refusal.value)


@needs_server
def test_a_slow_reader_gets_the_newest_frame_at_the_cameras_own_intervals(tmp_path):
    with RtspCamera(tmp_path, ramps(40)) as camera:
        stream = Stream(StreamAddress.parse(camera.address))
        frames = iter(stream)
        *_, before = itertools.islice(frames, 10)
        sent = camera.sent
        assert wait_for(lambda: camera.sent >= sent + 25)
        after = next(frames)
        frames.close()
    skipped = after.number - before.number
    assert skipped > 10
    assert (number_of(after.image) - number_of(before.image) - skipped) % 40 == 0
    assert after.stamp - before.stamp == pytest.approx(skipped / FPS, abs=0.3)
    assert stream.fps == FPS


@needs_server
def test_frames_go_on_after_the_server_restarts(tmp_path, caplog):
    with (camera := RtspCamera(tmp_path, images := ramps(2))):
        frames = iter(Stream(StreamAddress.parse(camera.address), seconds=60))
        seen = [next(frames)]
    assert wait_for(lambda: "trying again" in caplog.text)
    images[:] = ramps(30)[-2:]
    with camera:
        seen += itertools.takewhile(lambda frame: number_of(frame.image) < 20, frames)
        seen.append(next(frames))
        frames.close()
    assert number_of(seen[-1].image) > 20
    assert (np.diff([(frame.number, frame.stamp) for frame in seen], axis=0) > 0).all()
    assert f"rtsp://{camera.host}: lost the stream" in caplog.text
    assert PASSWORD[:6] not in caplog.text


@needs_server
def test_errors_name_the_cause_and_never_the_password(tmp_path):
    def refusal(address, **options):
        with pytest.raises(InputError) as error:
            Stream(StreamAddress.parse(address), **options)
        assert PASSWORD[:6] not in "".join(traceback.format_exception(error.value))
        return str(error.value)

    with RtspCamera(tmp_path, ramps(2)) as camera:
        wrong = camera.address.replace("admin", "guest")
        assert "refuses this user or password" in refusal(wrong, awaited=True)
    assert "Connection refused" in refusal(camera.address)
