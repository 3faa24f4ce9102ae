import os

import hypothesis

os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # for the tests that import ONNX Runtime themselves
os.environ["OMP_NUM_THREADS"] = "1"  # on a busy machine, torch's threads wait for each other
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
hypothesis.settings.load_profile("seeded")
