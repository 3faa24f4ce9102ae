import pytest
from commanding import irst


@pytest.fixture(scope="session")
def flight(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "[bold]flight"
    irst("simulate", path, "--frames", 60, "--size", "200x160", "--targets", 2)
    return path
