"""The weights file: safetensors, with a format version and the architecture in its header."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import BaseModel, ConfigDict

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.files import write_atomically

FORMAT_VERSION = "2"
READABLE_VERSIONS = ("1", FORMAT_VERSION)


class BaseArchitecture(BaseModel):
    """What a weights file says about its network, readable without torch."""

    model_config = ConfigDict(extra="forbid", frozen=True)
    kind: ClassVar[str]
    version_1: ClassVar[dict[str, Any]] = {}
    """The values of the fields that a file of format version 1 lacks."""


ArchitectureType = TypeVar("ArchitectureType", bound=BaseArchitecture)


@dataclass(frozen=True)
class Weights(Generic[ArchitectureType]):
    path: Path
    architecture: ArchitectureType
    tensors: dict[str, Array]

    def part(self, prefix: str) -> "Weights[ArchitectureType]":
        """The tensors whose names begin with `prefix`, named without it."""
        named = ((name, x) for name, x in self.tensors.items() if name.startswith(prefix))
        return replace(self, tensors={name.removeprefix(prefix): x for name, x in named})

    def without(self, prefix: str) -> "Weights[ArchitectureType]":
        kept = {name: x for name, x in self.tensors.items() if not name.startswith(prefix)}
        return replace(self, tensors=kept)


def read_weights(
    path: Path, architecture_type: type[ArchitectureType]
) -> Weights[ArchitectureType]:
    try:
        with safetensors.safe_open(path, "np") as file:
            header = file.metadata() or {}
        if header.get("format") != f"irst_ros.{architecture_type.kind}":
            raise ValueError(f"it holds no irst_ros {architecture_type.kind}")
        if (version := header.get("format_version")) not in READABLE_VERSIONS:
            raise ValueError(
                f"its format version is {version}; this release reads up to {FORMAT_VERSION}"
            )
        tensors = safetensors.numpy.load(path.read_bytes())
        if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
            raise ValueError("some of its values are not finite")
        implied = architecture_type.version_1 if version == "1" else {}
        architecture = architecture_type.model_validate(
            implied | json.loads(header.get("architecture", ""))
        )
    except (OSError, ValueError, TypeError, safetensors.SafetensorError) as error:
        raise InputError(f"{path}: cannot load these weights: {error}") from error
    return Weights(path, architecture, tensors)


def write_weights(path: Path, architecture: BaseArchitecture, tensors: dict[str, Array]) -> None:
    header = {
        "format": f"irst_ros.{architecture.kind}",
        "format_version": FORMAT_VERSION,
        "architecture": architecture.model_dump_json(),
    }
    write_atomically(path, safetensors.numpy.save(tensors, header))
