"""`irst simulate`"""

from pathlib import Path
from typing import Annotated

import typer

from irst_ros.cli import common
from irst_ros.errors import InputError


def simulate(
    out: Annotated[Path, typer.Argument(help="A new folder for the frames. Labels go in OUT.csv.")],
    frames: Annotated[int, typer.Option(min=1)] = 300,
    size: Annotated[str, typer.Option(metavar="WxH")] = "640x512",
    targets: Annotated[int, typer.Option(min=0, max=1000)] = 3,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    camera_speed: Annotated[float, typer.Option(min=0, max=50, help="Pixels per frame.")] = 1.0,
    contrast: Annotated[
        float, typer.Option(min=0, max=5000, help="A target's peak, where the noise is 1.5.")
    ] = 50.0,
    background: Annotated[
        Path | None, typer.Option(help="A still to fly over, instead of a synthetic landscape.")
    ] = None,
    search: Annotated[
        bool,
        typer.Option(
            "--search",
            help="Write a bag of a drone's search for still people, with tf and fixes."
            " It takes only --size and --seed.",
        ),
    ] = False,
) -> None:
    """Write a labelled flight as 16-bit PNG files."""
    import cv2

    from irst_ros.imaging.image_files import read_image
    from irst_ros.imaging.intensity import check_size
    from irst_ros.io.overwriting import refuse_label_path
    from irst_ros.simulation.scenario import Scenario, raw_frames
    from irst_ros.simulation.scenes import Scene, on_8_bit_scale

    width, height = common.parse_size(size)
    check_size(width, height)
    out = out.resolve()
    if search:
        _write_search(out, (width, height), seed)
        return
    labels = out.with_name(f"{out.name}.csv")
    if labels.exists() or (out.exists() and any(out.iterdir())):
        raise InputError(f"{out} or {labels.name} exists; choose another name")
    refuse_label_path(labels)
    scene = None if background is None else Scene([on_8_bit_scale(read_image(background))])
    flight = Scenario(width, height, targets, seed, camera_speed, contrast).flight(scene)
    out.mkdir(parents=True, exist_ok=True)
    with labels.open("w", encoding="ascii") as file:
        # Point labels, which are scored more strictly than boxes; the size is for information.
        file.write("frame,x,y,track_id,size\n")
        rendered = common.with_progress(raw_frames(flight, frames), frames, out.name)
        for number, (image, truth) in enumerate(rendered):
            (out / f"{number}.png").write_bytes(cv2.imencode(".png", image)[1].tobytes())
            for name, (x, y, *extent) in truth.items():
                file.write(f"{number},{x:.2f},{y:.2f},{name},{max(extent):.2f}\n")
    common.messages.print(f"wrote {frames} frames to {out}, and labels to {labels}")


def _write_search(out: Path, size: tuple[int, int], seed: int) -> None:
    import numpy as np

    from irst_ros.simulation import survey_bag
    from irst_ros.simulation.survey import Survey, lawn_mower, scattered

    if out.exists():
        raise InputError(f"{out} exists; choose another name")
    people = scattered(np.random.default_rng(seed), (-5, 0), (55, 60), apart=10)
    survey, poses = Survey(people, size, seed=seed), list(lawn_mower(3, 60, 25, 0.8))
    views = (
        (survey.render(pose), pose) for pose in common.with_progress(poses, len(poses), out.name)
    )
    survey_bag.write_bag(out, survey_bag.messages(survey.camera, views, rate=10))
    common.messages.print(f"wrote {len(poses)} frames to {out}; people stand at:")
    for latitude, longitude in survey_bag.ORIGIN.degrees(np.c_[people, np.zeros(len(people))]):
        common.messages.print(f"{latitude:.6f}, {longitude:.6f}")
