"""Points the ROS wheels' CMake files at this environment's headers, not their builder's."""

import re
import sys
import sysconfig
from pathlib import Path

import numpy as np

for path in Path(sys.prefix, "share").rglob("*.cmake"):
    text = path.read_text()
    moved = re.sub(r'/opt/python/[^;"]*/numpy/_?core/include', np.get_include(), text)
    moved = re.sub(
        r'/opt/python/cp[^;"]*/include/python[\d.]+', sysconfig.get_path("include"), moved
    )
    if moved != text:
        path.write_text(moved)
