"""What a user can tell the running node: ~/lock, ~/unlock, ~/reset and ~/click."""

from collections.abc import Callable
from functools import partial

from geometry_msgs.msg import PointStamped
from rclpy.node import Node
from std_srvs.srv import Trigger

from irst_ros.errors import InputError
from irst_ros.locating.headers import nanoseconds
from irst_ros.pipeline import Pipeline
from irst_ros.srv import Lock


class Controls:
    def __init__(self, node: Node, pipeline: Pipeline, finish_frames: Callable[[], None]) -> None:
        """`finish_frames` returns when no frame is in the pipeline."""
        self._node, self._pipeline, self._finish_frames = node, pipeline, finish_frames
        self._services = [
            node.create_service(Lock, "~/lock", self._lock),
            node.create_service(Trigger, "~/unlock", partial(self._trigger, pipeline.unlock)),
            node.create_service(Trigger, "~/reset", partial(self._trigger, pipeline.reset)),
        ]
        self._clicks = node.create_subscription(PointStamped, "~/click", self._click, 10)

    def close(self) -> None:
        self._node.destroy_subscription(self._clicks)
        for service in self._services:
            self._node.destroy_service(service)

    def _lock(self, request: Lock.Request, response: Lock.Response) -> Lock.Response:
        self._finish_frames()
        try:
            response.track_id = self._pipeline.lock(request.x, request.y, track_id=request.track_id)
            response.success, response.message = True, f"locked on track {response.track_id}"
        except InputError as error:
            response.success, response.message = False, str(error)
        return response

    def _click(self, click: PointStamped) -> None:
        stamp = nanoseconds(click.header.stamp) / 1e9 or None
        self._finish_frames()
        try:
            track_id = self._pipeline.lock(click.point.x, click.point.y, stamp=stamp)
            self._node.get_logger().info(f"locked on track {track_id}")
        except InputError as error:
            self._node.get_logger().warning(str(error))

    def _trigger(
        self, action: Callable[[], None], request: Trigger.Request, response: Trigger.Response
    ) -> Trigger.Response:
        self._finish_frames()
        action()
        response.success = True
        return response
