"""ROS's naming conventions for a camera's topics."""


def camera_info_topic(image_topic: str) -> str:
    """CameraInfo lies beside the image's base topic."""
    base = image_topic.removesuffix("/compressed")
    return f"{base.rpartition('/')[0]}/camera_info"
