"""No output may replace a recording, labels or edited results, or be mistaken for labels."""

from pathlib import Path

from irst_ros.errors import InputError
from irst_ros.io.checksums import checksum_path, is_unedited
from irst_ros.io.paths import LABEL_FOLDER, ignore_paths, is_sequence, label_paths, name_of
from irst_ros.io.video.writer import annotated_name, tag_for


def result_file(bag: Path) -> Path:
    return bag / f"{bag.name}.mcap"


def is_own_result(path: Path) -> bool:
    """Whether `irst` wrote this under this name, and nobody has changed it since."""
    if path.is_dir():
        file = result_file(path)
        own = {file, checksum_path(file), path / "metadata.yaml"}
        return set(path.iterdir()) <= own and is_unedited(file)
    if path.suffix.lower() in (".csv", ".geojson", ".html"):
        return is_unedited(path)
    return annotated_name(path) == tag_for(path)


def refuse_replacing(output: Path, command: str = "detect") -> None:
    is_empty = output.is_file() and not output.stat().st_size
    if output.exists() and not is_empty and not is_own_result(output):
        raise InputError(
            f"{output} exists, and is not an unedited result of `irst {command}`;"
            " choose another name, or delete it"
        )


def refuse_label_path(output: Path, *sequences: Path) -> None:
    """Refuses a path where labels are looked for, for these sequences or for ones next to it."""
    output = output.parent.resolve() / output.name
    folder = output.parent.parent if output.parent.name == LABEL_FOLDER else output.parent
    neighbours = [
        path
        for path in (folder.iterdir() if folder.is_dir() else ())
        if output.name.startswith(name_of(path)) and is_sequence(path) and not is_own_result(path)
    ]
    for sequence in (*sequences, *neighbours):
        paths = (*label_paths(sequence), *ignore_paths(sequence))
        if output.resolve() in map(Path.resolve, paths):
            raise InputError(f"{output} is where the labels of {sequence} go; choose another name")
