"""Stand-in for cv_bridge: passthrough only."""

from typing import Any

import numpy as np
from sensor_msgs.msg import Image

from irst_ros.io.image_messages import unpack


class CvBridge:
    def imgmsg_to_cv2(self, img_msg: Image, desired_encoding: str = "passthrough") -> np.ndarray:
        if desired_encoding != "passthrough":
            raise NotImplementedError("the stand-in converts nothing")
        return unpack(img_msg)

    def cv2_to_imgmsg(self, cvim: np.ndarray, encoding: str, header: Any) -> Image:
        height, width = cvim.shape[:2]
        step = cvim.nbytes // height
        message = Image(header=header, height=height, width=width, encoding=encoding, step=step)
        message.data.frombytes(cvim.tobytes())
        return message
