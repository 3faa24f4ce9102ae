import subprocess
import sys

from staging import ordinary, run

PROGRAM = """
import sys, numpy, irst_ros, irst_ros.cli.app
settings = irst_ros.Settings(detector={"engine": "onnxruntime"})
irst_ros.Pipeline(settings).process(numpy.zeros((32, 32)), 0)
print(sorted({"rclpy", "torch"} & set(sys.modules)))
"""


def test_once_exported_the_pipeline_needs_neither_ros_nor_torch():
    run(ordinary()[0][:1], detector__engine="onnxruntime")
    assert subprocess.check_output([sys.executable, "-c", PROGRAM], text=True) == "[]\n"
