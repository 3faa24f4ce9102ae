"""The node's process."""

import ctypes
import platform

from irst_ros.errors import InputError, missing_imports_explained

M_ARENA_MAX = -8  # from glibc's malloc.h


@missing_imports_explained()
def main() -> None:
    if platform.libc_ver()[0] == "glibc":
        # One heap for all threads, so that each can reuse what the others have freed. It must
        # come before the imports, which start threads.
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
    from rclpy.lifecycle import TransitionCallbackReturn

    from irst_ros.ros.process import ros_process, spin_until

    with ros_process("irst") as stopping:
        # Late, so that a signal during the slow imports also ends the process cleanly.
        from irst_ros.ros.node import IrstNode

        node = IrstNode()
        try:
            # Here and not in the launch file, whose events sometimes get lost.
            steps = node.trigger_configure, node.trigger_activate
            for step in steps if node.settings.node.autostart else ():
                if step() != TransitionCallbackReturn.SUCCESS:
                    raise InputError("the node could not start")
            spin_until(node, stopping)
        finally:
            node.release()
            node.destroy_node()


if __name__ == "__main__":
    main()
