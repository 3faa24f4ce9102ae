"""~/lock, ~/unlock and ~/reset."""

from collections.abc import Callable
from functools import partial

from rclpy.node import Node
from rclpy.service import Service
from std_srvs.srv import Trigger

from irst_ros.errors import InputError
from irst_ros.pipeline import Pipeline
from irst_ros.srv import Lock


def create_services(node: Node, pipeline: Pipeline) -> list[Service]:
    return [
        node.create_service(Lock, "~/lock", partial(_lock, pipeline)),
        node.create_service(Trigger, "~/unlock", partial(_trigger, pipeline.unlock)),
        node.create_service(Trigger, "~/reset", partial(_trigger, pipeline.reset)),
    ]


def _lock(pipeline: Pipeline, request: Lock.Request, response: Lock.Response) -> Lock.Response:
    try:
        response.track_id = pipeline.lock(request.x, request.y, track_id=request.track_id)
        response.success, response.message = True, f"locked on track {response.track_id}"
    except InputError as error:
        response.success, response.message = False, str(error)
    return response


def _trigger(
    action: Callable[[], None], request: Trigger.Request, response: Trigger.Response
) -> Trigger.Response:
    action()
    response.success = True
    return response
