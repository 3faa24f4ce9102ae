"""What the node does while it is active: images in, results and diagnostics out."""

import contextlib
import functools
import time
import traceback
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from cv_bridge import CvBridge
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.imaging.preparation import PreparedFrame
from irst_ros.io.camera_selector import CameraSelector
from irst_ros.io.frame import Frame
from irst_ros.io.image_messages import codec_of, pixels_of
from irst_ros.locating.headers import nanoseconds
from irst_ros.locating.locator import Viewpoint
from irst_ros.pipeline import Pipeline
from irst_ros.results import Result
from irst_ros.ros.camera_geometry import CameraGeometry
from irst_ros.ros.health import SILENT_SECONDS, Health
from irst_ros.ros.image_subscription import LARGE_FRAME_ADVICE, ImageSubscription
from irst_ros.ros.outputs import Outputs
from irst_ros.ros.worker import NewestWorker

if TYPE_CHECKING:
    from irst_ros.io.video.packets import PacketDecoder

THROTTLE_SECONDS = 10.0


class _Arrival(NamedTuple):
    message: Any
    time: float
    pixels: Array | None = None
    """Set for H.264 and H.265. Other images are decoded only if they are not skipped."""


class _Prepared(NamedTuple):
    header: Any
    image: Array
    stamp: float
    view: Viewpoint
    frame: PreparedFrame
    arrived: float
    seconds: float
    """How long preparing took."""


class Activity:
    """The executor's thread receives frames, a second prepares them, and a third tracks."""

    def __init__(self, node: Node, pipeline: Pipeline, outputs: Outputs) -> None:
        self._node, self._pipeline, self._outputs = node, pipeline, outputs
        self._log = node.get_logger()
        self._bridge, self._health = CvBridge(), Health()
        self._geometry = CameraGeometry(node, pipeline.settings.camera)
        self._images = ImageSubscription(node, self._on_image, self._on_lost)
        self._selector, self._camera = CameraSelector(self._images.topic), 0
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        # A steady clock, so that the timers also run while a bag's clock is paused.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._timers = [
            node.create_timer(1.0, self._publish_diagnostics, clock=steady),
            node.create_timer(0.2, self._publish_blind_status, clock=steady),
        ]
        self._needs_reset = False
        """True after tracking has failed for a frame, because the next frames depend on it."""
        self._worker = NewestWorker(self._prepare, self._track)

    def finish_frames(self) -> None:
        """Waits until no frame is in the pipeline. The executor's thread may then use it."""
        self._worker.wait_until_idle()

    def close(self) -> None:
        self._worker.stop()
        self._outputs.events.end_all()
        for timer in self._timers:
            self._node.destroy_timer(timer)
        self._node.destroy_publisher(self._diagnostics)
        self._images.close()
        self._geometry.close()

    @functools.cached_property
    def _decoder(self) -> "PacketDecoder[_Arrival]":
        # Imported late: FFmpeg uses memory, and few cameras need it.
        from irst_ros.io.video.packets import PacketDecoder

        return PacketDecoder()

    def _on_image(self, message: Any, sequence_number: int | None) -> None:
        now = time.monotonic()
        self._health.note_arrival()
        with self._counting_errors():
            if not self._selector.accepts(message, now, self._images.publishers, sequence_number):
                self._health.ignored += 1
                return
            self._health.received += 1
            if self._camera != self._selector.switches or self._needs_reset:
                self.finish_frames()
                self._pipeline.reset()
                self._camera, self._needs_reset = self._selector.switches, False
            self._geometry.note_arrival(message.header)
            arrivals = [_Arrival(message, now)]
            if codec_of(message):  # in this thread, because skipped images must be decoded too
                pictures = self._decoder.decode(message, arrivals[0])
                arrivals = [arrival._replace(pixels=pixels) for arrival, pixels in pictures]
            for arrival in arrivals:
                self._health.skipped += self._worker.offer(arrival)

    def _on_lost(self, count: int) -> None:
        self._health.lost += count
        if self._health.lost > 5 + self._health.received / 20:
            text = f"{self._health.lost} frames were lost in transport. {LARGE_FRAME_ADVICE}"
            self._log.warning(text, throttle_duration_sec=60)

    @contextlib.contextmanager
    def _counting_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # one bad frame must not stop the node
            self._health.note_error(str(error))
            cause = error if isinstance(error, InputError) else traceback.format_exc()
            text = f"cannot use a frame from {self._images.topic}: {cause}"
            self._log.error(text, throttle_duration_sec=THROTTLE_SECONDS)

    def _prepare(self, arrival: _Arrival) -> _Prepared | None:
        with self._counting_errors():
            started, header, image = time.monotonic(), arrival.message.header, arrival.pixels
            if image is None:
                image = pixels_of(arrival.message, self._bridge.imgmsg_to_cv2)
            view, stamp = self._geometry.viewpoint(header), nanoseconds(header.stamp) / 1e9
            frame = self._pipeline.prepare(image, stamp, view.camera, view.pose)
            seconds = time.monotonic() - started
            return _Prepared(header, image, stamp, view, frame, arrival.time, seconds)
        return None

    def _track(self, prepared: _Prepared) -> None:
        if self._needs_reset:
            self._health.skipped += 1
            return
        header, image, stamp, view, frame, arrived, seconds = prepared
        with self._counting_errors():
            started = time.monotonic()
            try:
                result = self._pipeline.track(frame)
            except Exception:
                self._needs_reset = True
                raise
            self._outputs.publish_results(header, result)
            self._outputs.events.update(header, image, result)
            seconds += time.monotonic() - started
            self._health.note_result(arrived, seconds, result, self._bearing_problem(result, view))
            self._outputs.publish_views(
                header, Frame(0, stamp, image, view.camera, view.pose), result
            )

    def _bearing_problem(self, result: Result, view: Viewpoint) -> str:
        """Why there are no bearings. Empty if there are, or if the user has not configured any."""
        if result.has_bearings:
            return ""
        if view.camera is not None:
            return view.problem or "the calibration does not fit the images"
        asked = self._pipeline.settings.camera.fixed_frame
        return view.problem or ("no calibration, and no camera.field_of_view" if asked else "")

    def _publish_blind_status(self) -> None:
        if self._health.is_blind_message_due():
            self._outputs.publish_blind()
            self._outputs.events.end_all(unless_seen_within=SILENT_SECONDS)

    def _publish_diagnostics(self) -> None:
        if self._health.is_silent:
            text = f"for {SILENT_SECONDS:.0f} s there have been {self._images.explain_silence()}"
            self._log.warning(text, throttle_duration_sec=THROTTLE_SECONDS)
        name, images = self._node.get_fully_qualified_name(), self._images
        status = self._health.report(
            name, images.topic, images.publishers, self._pipeline.engine_name
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._diagnostics.publish(report)
