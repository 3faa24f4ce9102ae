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
    from irst_ros.detection.graphs import network_model, verifier_model
    from irst_ros.files import write_atomically
    from irst_ros.imaging.intensity import check_size
    from irst_ros.settings import load_settings

    settings = load_settings(config, assignments or []).detector
    if out.suffix.lower() != ".onnx":
        raise InputError(f"--out {out}: give a name that ends in .onnx")
    weights = read_detector(settings.weights)
    second = out.with_suffix(".verifier.onnx")
    for file in (out, second):
        common.protect([weights.path], file)
    shape = None
    if size is not None:
        width, height = common.parse_size(size)
        check_size(width, height)
        shape = height, width
    write_atomically(out, network_model(weights, settings.refine_alignment, shape))
    common.messages.print(f"wrote {out}")
    if weights.architecture.has_verifier:
        write_atomically(second, verifier_model(weights))
        common.messages.print(f"wrote {second}")
