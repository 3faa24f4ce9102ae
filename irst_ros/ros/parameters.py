"""Settings as ROS parameters."""

from collections.abc import Callable

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from irst_ros.errors import InputError
from irst_ros.settings import ROS_OWN, Settings, fields


def declare_settings(node: Node, apply: Callable[[Settings], None]) -> None:
    """Declares every setting, and calls `apply` now and at each change. `apply` may refuse one.

    The node must declare its overrides automatically, so that a misspelt name is noticed.
    """
    overrides = _ours(list(node.get_parameters_by_prefix("").values()))
    settings = Settings().updated(overrides, "parameters")
    values = settings.flat()
    for name, field in fields().items():
        if name in overrides:
            node.undeclare_parameter(name)
        # Dynamic, so that 2 is accepted where 2.0 is meant; the settings model checks the types.
        descriptor = ParameterDescriptor(description=field.description, dynamic_typing=True)
        value = "" if values[name] == () else values[name]  # ROS has no empty list without a type
        node.declare_parameter(name, value, descriptor, ignore_override=True)
    apply(settings)

    def on_set(parameters: list[Parameter]) -> SetParametersResult:
        nonlocal settings
        try:
            changed = settings.updated(_ours(parameters), "parameters")
            apply(changed)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        settings = changed
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(on_set)


def _ours(parameters: list[Parameter]) -> dict[str, object]:
    return {p.name: p.value for p in parameters if not p.name.startswith(ROS_OWN)}
