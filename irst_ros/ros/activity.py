"""What the node does while it is active: images in, results and diagnostics out."""

import time
import traceback

from cv_bridge import CvBridge
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from irst_ros.errors import InputError
from irst_ros.io.image_messages import pixels_of
from irst_ros.locating.camera import CameraModel
from irst_ros.locating.headers import nanoseconds
from irst_ros.pipeline import Pipeline
from irst_ros.results import Result
from irst_ros.ros.camera_geometry import CameraGeometry
from irst_ros.ros.health import SILENT_SECONDS, Health
from irst_ros.ros.image_link import LARGE_FRAME_ADVICE, Arrival, ImageLink
from irst_ros.ros.outputs import Outputs
from irst_ros.ros.worker import NewestWorker

THROTTLE_SECONDS = 10.0


class Activity:
    def __init__(self, node: Node, pipeline: Pipeline, outputs: Outputs) -> None:
        self._node, self._pipeline, self._outputs = node, pipeline, outputs
        self._log = node.get_logger()
        self._bridge, self._health = CvBridge(), Health()
        self._geometry = CameraGeometry(node, pipeline.settings.camera)
        self._link = ImageLink(node, self._on_image, self._on_lost)
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        # Steady, so that it also runs while a bag's clock stands still.
        self._timer = node.create_timer(
            1.0, self._report, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )
        self._worker = NewestWorker(self._work)

    def close(self) -> None:
        self._worker.stop()
        self._node.destroy_timer(self._timer)
        self._node.destroy_publisher(self._diagnostics)
        self._link.close()
        self._geometry.close()

    def _on_image(self, arrival: Arrival) -> None:
        self._geometry.note_arrival(arrival.header)
        self._health.note_arrival(self._worker.offer(arrival))

    def _on_lost(self, count: int) -> None:
        self._health.lost += count
        if self._health.lost > 5 + self._health.received / 20:
            text = f"{self._health.lost} frames were lost on the way here. {LARGE_FRAME_ADVICE}"
            self._log.warning(text, throttle_duration_sec=60)

    def _work(self, arrival: Arrival) -> None:
        try:
            self._process(arrival)
        except Exception as error:  # whatever one frame does, the next must get its turn
            self._health.unusable += 1
            self._health.last_error = str(error)
            cause = error if isinstance(error, InputError) else traceback.format_exc()
            text = f"cannot use a frame from {self._link.topic}: {cause}"
            self._log.error(text, throttle_duration_sec=THROTTLE_SECONDS)

    def _process(self, arrival: Arrival) -> None:
        started = time.monotonic()
        message = arrival.message()
        header, image = message.header, pixels_of(message, self._bridge.imgmsg_to_cv2)
        camera, pose, problem = self._geometry.viewpoint(header)
        result = self._pipeline.process(image, nanoseconds(header.stamp) / 1e9, camera, pose)
        self._outputs.publish_results(header, result)
        self._health.note_result(
            arrival.time, started, result, self._bearing_problem(result, camera, problem)
        )
        self._outputs.publish_views(header, image, result, pose)

    def _bearing_problem(self, result: Result, camera: CameraModel | None, known: str) -> str:
        """Empty where there are bearings, or where the user has not asked for any."""
        if result.has_bearings:
            return ""
        if camera is not None:
            return known or "the calibration does not fit the images"
        asked = self._pipeline.settings.camera.fixed_frame
        return known or ("there is no CameraInfo, and no camera.field_of_view" if asked else "")

    def _report(self) -> None:
        if self._health.is_silent:
            text = f"for {SILENT_SECONDS:.0f} s there have been {self._link.explain_silence()}"
            self._log.warning(text, throttle_duration_sec=THROTTLE_SECONDS)
        if self._health.is_stalled:
            self._outputs.publish_blind()
        name = self._node.get_fully_qualified_name()
        report = DiagnosticArray(
            status=[self._health.report(name, self._link.topic, self._pipeline.engine_name)]
        )
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._diagnostics.publish(report)
