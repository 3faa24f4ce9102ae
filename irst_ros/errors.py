"""The package's errors, and the explanation of a missing import."""

import contextlib
import sys
from collections.abc import Iterator

OURS_FROM_COLCON = ("irst_ros.msg", "irst_ros.srv")
FROM_ROS = ("rclpy", "cv_bridge", "message_filters", "tf2_ros", "tf_transformations")


class InputError(ValueError):
    """A frame, file or setting cannot be used. The message names the cause."""


class EngineFailure(RuntimeError):
    """The GPU ran out of memory, or its driver failed. The CPU can take over."""


@contextlib.contextmanager
def missing_imports_explained() -> Iterator[None]:
    """Ends the program with a clear message if an import fails."""
    try:
        yield
    except ImportError as error:
        sys.exit(f"error: {explain_missing(error)}")


def explain_missing(error: ImportError) -> str:
    """Names the remedy, and the interpreter, because ROS and pip often use different ones."""
    return f"{error}, for the interpreter {sys.executable}; {_remedy(error)}"


def _remedy(error: ImportError) -> str:
    package = (error.name or "").partition(".")[0]
    install = f"{sys.executable} -m pip install"
    if error.name in OURS_FROM_COLCON:
        return "build the package with colcon, and source install/setup.bash"
    if package in FROM_ROS or package.endswith(("_msgs", "_srvs", "_interfaces")):
        return "source ROS 2, and in the workspace run `rosdep install --from-paths src -i`"
    if package == "ray":
        return f"in the repository, run `{install} '.[ray]'`"
    if package == "cv2":
        return f"install python3-opencv, or without ROS run `{install} opencv-python-headless`"
    option = " --torch" * (package == "torch")
    return (
        "activate the environment that holds the requirements, or in the repository run"
        f" `{install} -r <({sys.executable} tools/robot_requirements.py{option})`"
    )
