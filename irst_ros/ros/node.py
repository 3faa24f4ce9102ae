"""The `irst` lifecycle node. Configuring loads the networks; activating starts on the images."""

import traceback
from collections.abc import Callable

from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.service import Service

from irst_ros.errors import InputError, explain_missing
from irst_ros.pipeline import Pipeline
from irst_ros.ros.activity import Activity
from irst_ros.ros.outputs import Outputs
from irst_ros.ros.parameters import declare_settings
from irst_ros.ros.services import create_services
from irst_ros.settings import Settings

Transition = Callable[["IrstNode", LifecycleState], TransitionCallbackReturn]


def _explained(transition: Transition) -> Transition:
    """rclpy swallows a transition's exception without a word."""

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
        self._configured: tuple[Pipeline, Outputs, list[Service]] | None = None
        self._activity: Activity | None = None
        declare_settings(self, self._apply)

    @_explained
    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        pipeline = Pipeline(self.settings)
        self.get_logger().info(f"engine: {pipeline.engine_name}")
        outputs = Outputs(self, self.settings.camera)
        self._configured = pipeline, outputs, create_services(self, pipeline)
        return super().on_configure(state)

    @_explained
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
            _, outputs, services = self._configured
            outputs.close()
            for service in services:
                self.destroy_service(service)
            self._configured = None

    def _stop(self) -> None:
        if self._activity is not None:
            self._activity.close()
            self._activity = None

    def _apply(self, settings: Settings) -> None:
        if self._configured is not None:
            self._configured[0].retune(settings)
        self.settings = settings
