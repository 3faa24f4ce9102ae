"""ROS's naming conventions for a camera's topics."""


def base_topic(image_topic: str) -> str:
    """The image's topic without the transport's name."""
    return image_topic.removesuffix("/compressed")


def camera_info_topic(image_topic: str) -> str:
    """CameraInfo lies beside the image's base topic."""
    return f"{base_topic(image_topic).rpartition('/')[0]}/camera_info"


def same_topic(one: str, other: str) -> bool:
    """Users and ROS 1 bags often leave out the leading slash."""
    return one.lstrip("/") == other.lstrip("/")
