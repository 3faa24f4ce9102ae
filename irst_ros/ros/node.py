"""The `irst` lifecycle node. Configuring loads the networks; activating starts on the images."""

import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

from lifecycle_msgs.srv import ChangeState
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rosgraph_msgs.msg import Clock

from irst_ros.errors import InputError, explain_missing
from irst_ros.pipeline import Pipeline
from irst_ros.ros.activity import Activity
from irst_ros.ros.controls import Controls
from irst_ros.ros.outputs import Outputs
from irst_ros.ros.parameters import declare_settings
from irst_ros.ros.sim_time import ThrottledGroup
from irst_ros.settings import Settings

Transition = Callable[["IrstNode", LifecycleState], TransitionCallbackReturn]


def _logging_errors(transition: Transition) -> Transition:
    """Logs a transition's exception, which rclpy would hide."""

    def run(node: "IrstNode", state: LifecycleState) -> TransitionCallbackReturn:
        try:
            return transition(node, state)
        except ImportError as error:
            node.get_logger().error(explain_missing(error))
            return TransitionCallbackReturn.FAILURE
        except Exception as error:
            cause = str(error) if isinstance(error, InputError) else traceback.format_exc()
            node.get_logger().error(cause)
            return TransitionCallbackReturn.FAILURE

    return run


class IrstNode(LifecycleNode):
    def __init__(self) -> None:
        super().__init__("irst", automatically_declare_parameters_from_overrides=True)
        self._configured: tuple[Pipeline, Outputs, Controls] | None = None
        self._activity: Activity | None = None
        declare_settings(self, self._apply)
        changer = next(service for service in self.services if service.srv_type is ChangeState)
        changer.callback = partial(self._change_or_refuse, changer.callback)

    def create_subscription(self, msg_type: Any, *args: Any, **kwargs: Any) -> Any:
        if msg_type is Clock:  # rclpy subscribes to it for use_sim_time
            kwargs["callback_group"] = ThrottledGroup()
        return super().create_subscription(msg_type, *args, **kwargs)

    @_logging_errors
    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        pipeline = Pipeline(self.settings)
        self.get_logger().info(f"engine: {pipeline.engine_name}")
        outputs = Outputs(self, self.settings)
        self._configured = pipeline, outputs, Controls(self, pipeline, self._finish_frames)
        return super().on_configure(state)

    @_logging_errors
    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        assert self._configured is not None
        pipeline, outputs, _ = self._configured
        pipeline.reset()
        self._activity = Activity(self, pipeline, outputs)
        return super().on_activate(state)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._stop()
        return super().on_deactivate(state)

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.release()
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_error = on_cleanup

    def release(self) -> None:
        self._stop()
        if self._configured is not None:
            _, outputs, controls = self._configured
            outputs.close()
            controls.close()
            self._configured = None

    def _change_or_refuse(
        self, change: Callable[..., Any], request: Any, response: ChangeState.Response
    ) -> ChangeState.Response:
        """Up to Jazzy, rclpy raises on an invalid transition, where it should refuse it."""
        try:
            return change(request, response)
        except RuntimeError as error:
            self.get_logger().warning(f"refusing the transition {request.transition.id}: {error}")
            response.success = False
            return response

    def _stop(self) -> None:
        if self._activity is not None:
            self._activity.close()
            self._activity = None

    def _finish_frames(self) -> None:
        if self._activity is not None:
            self._activity.finish_frames()

    def _apply(self, settings: Settings) -> None:
        self._finish_frames()
        if self._configured is not None:
            self._configured[0].retune(settings)
            self._configured[1].retune(settings)
        self.settings = settings
