"""`irst export`"""

from pathlib import Path
from typing import Annotated

import typer

from irst_ros.cli import common
from irst_ros.errors import InputError


def export(
    out: Annotated[Path, typer.Option(help="The .onnx file to write.")],
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="Fix the frame size, as TensorRT prefers.")
    ] = None,
    config: common.Config = None,
    assignments: common.Assignments = None,
) -> None:
    """Write the detector as ONNX."""
    from irst_ros.detection.architecture import read_detector
    from irst_ros.detection.graphs import class_model, network_model, verifier_model
    from irst_ros.files import write_atomically
    from irst_ros.imaging.intensity import check_size
    from irst_ros.settings import load_settings

    settings = load_settings(config, assignments or []).detector
    if out.suffix.lower() != ".onnx":
        raise InputError(f"--out {out}: give a name that ends in .onnx")
    weights = read_detector(settings.weights)
    shape = None
    if size is not None:
        width, height = common.parse_size(size)
        check_size(width, height)
        shape = height, width
    models = {out: network_model(weights, settings.refine_alignment, shape)}
    if weights.architecture.has_verifier:
        models[out.with_suffix(".verifier.onnx")] = verifier_model(weights)
    for name in weights.architecture.classes:
        models[out.with_suffix(f".class-{name}.onnx")] = class_model(weights, name)
    for file in models:
        common.refuse_input([weights.path], file)
    for file, model in models.items():
        write_atomically(file, model)
        common.messages.print(f"wrote {file}")
