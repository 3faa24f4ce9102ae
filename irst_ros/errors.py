"""The errors that users see."""

import sys

EXTRAS = {"ray": "ray", "timm": "vgg", "torchvision": "vgg", "trackeval": "identity"}
OURS_FROM_COLCON = ("irst_ros.msg", "irst_ros.srv")
FROM_ROS = ("rclpy", "cv_bridge", "message_filters", "tf2_ros", "tf_transformations")


class InputError(ValueError):
    """A frame, file or setting cannot be used. The message names the cause."""


def explain_missing(error: ImportError) -> str:
    """Names the interpreter, since ROS and pip often use different ones, and the cure."""
    package = (error.name or "").partition(".")[0]
    install = f"{sys.executable} -m pip install"
    if error.name in OURS_FROM_COLCON:
        cure = "build the package with colcon, and source install/setup.bash"
    elif package in FROM_ROS or package.endswith("_msgs"):
        cure = (
            "source ROS 2, and run `rosdep install --from-paths src --ignore-src` in the workspace"
        )
    elif package in EXTRAS:
        cure = f"in the repository, run `{install} '.[{EXTRAS[package]}]'`"
    else:
        cure = (
            "activate the environment that holds the requirements, or in the repository run"
            f" `{install} -r <({sys.executable} tools/robot_requirements.py)`"
        )
    return f"{error}, for the interpreter {sys.executable}; {cure}"
