"""`irst review`"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from irst_ros.cli import common
from irst_ros.errors import InputError


def review(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="INPUT...", help="Videos, image folders, bags, or folders of them."),
    ],
    out: Annotated[
        Path, typer.Option(help="A folder for review.html, tracks.csv and tracks.geojson.")
    ],
    jobs: common.Jobs = 0,
    ray: common.Ray = "",
    fps: common.Fps = None,
    topic: common.Topic = "",
    config: common.Config = None,
    assignments: common.Assignments = None,
) -> None:
    """List the tracks in recordings, and write a page on which to mark them."""
    from irst_ros.cli.batch import run_batch
    from irst_ros.io.paths import distinct_names, find_sequences
    from irst_ros.io.sequences import ReadOptions
    from irst_ros.pipeline import Pipeline
    from irst_ros.review.outputs import PAGE, prepare_outputs, write_outputs
    from irst_ros.review.recording import review_recording
    from irst_ros.settings import load_settings

    settings = load_settings(config, assignments or [])
    found = distinct_names(find_sequences(paths))
    Pipeline(settings)  # so that bad weights give one error, and not one per recording
    prepare_outputs(out, list(found.values()))
    work = partial(review_recording, ReadOptions(fps, topic))
    recordings, errors = run_batch(work, settings, found, jobs, ray)
    if not recordings:
        raise typer.Exit(1)
    write_outputs(out, recordings, errors, settings)
    common.show_table(
        ["recording", "frames", "tracks", "alerts"],
        (
            [name, *map(str, (r.frames, len(r.tracks), sum(t.summary.alert for t in r.tracks)))]
            for name, r in recordings.items()
        ),
    )
    common.messages.print(f"open {out / PAGE} in a browser")
    if errors:
        raise InputError(f"{len(errors)} of {len(found)} recordings were not reviewed")
