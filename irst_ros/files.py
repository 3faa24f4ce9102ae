"""File handling that every layer shares."""

import contextlib
import os
import re
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from irst_ros.errors import InputError

Model = TypeVar("Model", bound=BaseModel)

NOT_UTF_8 = "this is not UTF-8 text; save it as UTF-8"


def write_atomically(path: Path, content: bytes) -> None:
    """A reader sees either the old file or the complete new one, even after a crash."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read_text(path: Path) -> str:
    """UTF-8, with or without a byte-order mark."""
    with contextlib.suppress(UnicodeDecodeError):
        if "\0" not in (text := path.read_text("utf-8-sig")):
            return text
    raise InputError(f"{path}: {NOT_UTF_8}")


def contains(path: Path, pattern: bytes) -> bool:
    """Whether a text file matches a regular expression.

    It also matches UTF-16 text, so that such a file is not silently skipped.
    """
    return bool(re.search(pattern, path.read_bytes().replace(b"\0", b"")))


def spreadsheet_text(text: str) -> str:
    """Prefixes an apostrophe to text that a spreadsheet would run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


class _StrictLoader(yaml.SafeLoader):
    """Refuses a repeated section. PyYAML would silently drop the first one."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, seen = super().compose_mapping_node(anchor), set()
        for key, value in node.value:
            if key.value != "<<" and str(key.value) in seen:
                line = key.start_mark.line + 1
                raise yaml.YAMLError(f"line {line} repeats the section '{key.value}'; join the two")
            if isinstance(value, yaml.MappingNode):
                seen.add(str(key.value))
        return node


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.load(path.read_bytes(), _StrictLoader)
    except yaml.reader.ReaderError as error:
        raise InputError(f"{path}: {NOT_UTF_8}") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}: line {line} is not valid YAML: {error.problem}") from error
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {error}") from error
    if not isinstance(content, dict | None):
        raise InputError(f"{path}: expected lines of the form 'name: value'")
    return content or {}


def validated(model: type[Model], values: dict[str, Any], origin: object) -> Model:
    """Build `model`, or raise one error that names `origin` and each wrong value."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = (
            f"{'.'.join(map(str, e['loc']))}: {e['msg'].removeprefix('Value error, ')}"
            for e in error.errors()
        )
        text = "; ".join(problem.removeprefix(": ") for problem in problems)
        raise InputError(f"{origin}: {text}") from None
