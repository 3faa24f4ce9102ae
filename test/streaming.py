"""A camera's stand-in: a real RTSP server on loopback, and a publisher that feeds it."""

import contextlib
import itertools
import json
import shutil
import socket
import subprocess
import threading
import time
from pathlib import Path
from urllib.parse import quote

import av
import pytest

PASSWORD = "s3cret@#!"
FPS = 25
SERVER = shutil.which("mediamtx") or shutil.which(
    "mediamtx", path=Path(__file__).parents[1] / "build" / "tools" / "bin"
)
needs_server = pytest.mark.skipif(not SERVER, reason="mediamtx is absent; .ci/run installs it")


def wait_for(condition, seconds=60):
    end = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < end:
        time.sleep(0.02)
    return met


class RtspCamera:
    """Plays grey images in a loop. `sent` counts them."""

    def __init__(self, folder, images):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.host = f"127.0.0.1:{free.getsockname()[1]}"
        self.address = f"rtsp://admin:{quote(PASSWORD)}@{self.host}/thermal"
        permissions = [{"action": "publish"}, {"action": "read"}]
        settings = {
            **dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False),
            "logLevel": "error",
            "rtspAddress": self.host,
            "rtspTransports": ["tcp"],
            "authInternalUsers": [{"user": "admin", "pass": PASSWORD, "permissions": permissions}],
            "paths": {"thermal": {}},
        }
        self._settings, self._images, self.sent = folder / "mediamtx.yml", images, 0
        self._settings.write_text(json.dumps(settings))

    def __enter__(self):
        self._server = subprocess.Popen([SERVER, self._settings], cwd=self._settings.parent)
        self._stopping, before = threading.Event(), self.sent
        self._publisher = threading.Thread(target=self._publish)
        self._publisher.start()
        if not wait_for(lambda: self.sent > before + 2):
            self.__exit__()
            pytest.fail("the server took no frames")
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._publisher.join()
        self._server.kill()
        self._server.wait()

    def _publish(self):
        while not self._stopping.wait(0.05):
            with contextlib.suppress(av.FFmpegError):  # until the server listens
                self._send()

    def _send(self):
        with av.open(self.address, "w", "rtsp", {"rtsp_transport": "tcp"}) as container:
            options = {"preset": "ultrafast", "tune": "zerolatency", "g": "5", "crf": "12"}
            stream = container.add_stream("libx264", FPS, options)
            stream.codec_context.height, stream.codec_context.width = self._images[0].shape
            start = time.monotonic()
            for position in itertools.count():
                if self._stopping.wait(start + position / FPS - time.monotonic()):
                    return
                image = self._images[self.sent % len(self._images)]
                frame = av.VideoFrame.from_ndarray(image, "gray")
                frame.pts = position
                container.mux(stream.encode(frame))
                self.sent += 1
