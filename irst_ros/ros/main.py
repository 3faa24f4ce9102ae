"""The node's process."""

from rclpy.lifecycle import TransitionCallbackReturn

from irst_ros.errors import InputError
from irst_ros.ros.process import ros_process, spin_until


def main() -> None:
    with ros_process("irst") as stopping:
        # Late, so that a signal during the slow imports also ends the process cleanly.
        from irst_ros.ros.node import IrstNode

        node = IrstNode()
        try:
            # Here and not in the launch file, whose events sometimes get lost.
            for step in (
                node.trigger_configure,
                node.trigger_activate,
            ) * node.settings.node.autostart:
                if step() != TransitionCallbackReturn.SUCCESS:
                    raise InputError("the node could not start")
            spin_until(node, stopping)
        finally:
            node.release()
            node.destroy_node()


if __name__ == "__main__":
    main()
