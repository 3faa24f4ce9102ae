import itertools

import pytest

pytest.importorskip("rclpy", reason="run the tests with `make test`")

from node_bench import Bench

from irst_ros.rig.harness import private_domain
from irst_ros.simulation.scenario import Scenario, raw_frames

names = (f"/test{k}" for k in itertools.count())


@pytest.fixture(scope="session", autouse=True)
def domain():
    with private_domain():
        yield


@pytest.fixture(scope="session")
def flight():
    """640×512, because smaller frames hide Fast DDS's losses."""
    return [image for image, _ in raw_frames(Scenario().flight(), 30)]


@pytest.fixture
def start(tmp_path):
    benches = []

    def start(**parameters):
        dotted = {name.replace("__", "."): value for name, value in parameters.items()}
        benches.append(Bench(next(names), dotted, tmp_path / f"{len(benches)}.log"))
        return benches[-1]

    yield start
    for bench in benches:
        bench.close()
        assert "Traceback" not in bench.log()
