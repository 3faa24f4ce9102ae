"""Writes config/irst.yaml and docs/parameters.md from the settings, or with --check compares."""

import json
import sys
import textwrap
from pathlib import Path
from typing import get_args, get_origin

from pydantic.fields import FieldInfo

from irst_ros.settings import Settings, fields, is_live

ROOT = Path(__file__).parents[1]
PREAMBLE = """# Parameters

<!-- tools/write_reference.py writes this page from irst_ros/settings/sections.py. -->

The same names work for the node (`params:=FILE`, `ros2 param set`), the commands (`--config FILE`,
`--set NAME=VALUE`) and Python (`Settings().updated({"detector.threshold": 0.7})`). Start a file
from [config/irst.yaml](../config/irst.yaml). A misspelt name or a value out of range is an error.

Live parameters can be changed while the node runs; the others only while it is unconfigured.

| Name | Default | Allowed | Live | Meaning |
|---|---|---|---|---|
"""
EMPTY_LIST = '""'
"""ROS cannot read an empty list from a parameter file."""
BOUNDS = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤"}


def _choices(annotation: object) -> list[object]:
    choices: list[object] = []
    for part in () if get_origin(annotation) is tuple else get_args(annotation):
        choices += ["true", "false"] if part is bool else get_args(part) or [part]
    return choices


def allowed(field: FieldInfo) -> str:
    choices = [f"`{choice}`" for choice in _choices(field.annotation)]
    limits = [
        f"{sign} {getattr(limit, name)}"
        for limit in field.metadata
        for name, sign in BOUNDS.items()
        if hasattr(limit, name)
    ]
    return ", ".join(choices + limits)


def reference() -> str:
    rows = (
        f"| `{name}` | `{json.dumps(field.default)}` | {allowed(field)} | {'yes' * is_live(name)}"
        f" | {field.description} |\n"
        for name, field in fields().items()
    )
    return PREAMBLE + "".join(rows)


def parameter_file() -> str:
    lines = ["# The defaults. /** matches the node in any namespace.", "/**:", "  ros__parameters:"]
    for section, values in Settings():
        lines.append(f"    {section}:")
        for name, field in type(values).model_fields.items():
            lines += [f"      # {line}" for line in textwrap.wrap(field.description, 90)]
            lines.append(f"      {name}: {json.dumps(field.default).replace('[]', EMPTY_LIST)}")
    return "\n".join(lines) + "\n"


for path, text in {"config/irst.yaml": parameter_file(), "docs/parameters.md": reference()}.items():
    if "--check" not in sys.argv:
        (ROOT / path).write_text(text, "utf-8")
    elif (ROOT / path).read_text("utf-8") != text:
        sys.exit(f"{path} is out of date; run tools/write_reference.py")
