"""Reads settings from a parameter file and from `--set`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from irst_ros.errors import InputError
from irst_ros.files import read_yaml
from irst_ros.settings.model import Settings, flatten

ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides.")
"""The prefixes of the parameters that every ROS node has."""


def load_settings(config: Path | None = None, assignments: Iterable[str] = ()) -> Settings:
    """Defaults, then a YAML file (plain, or a ROS parameter file), then `name=value` texts."""
    settings = Settings()
    if config is not None:
        settings = settings.updated(_values_for_node(config), config)
    pairs = [assignment.partition("=") for assignment in assignments]
    for name, equals, _ in pairs:
        if not equals:
            raise InputError(f"--set {name}: write it as name=value")
    return settings.updated({name.strip(): value.strip() for name, _, value in pairs}, "--set")


def _values_for_node(path: Path) -> dict[str, Any]:
    """A plain file's values, or those that a ROS parameter file holds for the node."""
    blocks: dict[str, dict[str, Any]] = {}
    for name, value in flatten(read_yaml(path)):
        node, _, parameter = name.rpartition("ros__parameters")
        block = blocks.setdefault(node.rstrip(".").replace(".", "/"), {})
        if (parameter := parameter.removeprefix(".")) and not parameter.startswith(ROS_OWN):
            block[parameter] = value
    shared = [node for node in blocks if not node or node.endswith("*")]
    named = [node for node in blocks if node.split("/")[-1] == "irst"]
    if len(named) > 1:
        raise InputError(f"{path}: it has parameters for several nodes: {', '.join(named)}")
    if blocks and not shared + named:
        raise InputError(f"{path}: it has no parameters for the node 'irst', or for '/**'")
    return {name: value for node in shared + named for name, value in blocks[node].items()}
