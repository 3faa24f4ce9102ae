"""Ground truth as YOLO's text files: one for each image, in fractions of its size."""

from pathlib import Path

from irst_ros.errors import InputError
from irst_ros.files import contains, read_text, read_yaml
from irst_ros.imaging.image_files import read_image
from irst_ros.io.image_folder import ImageFolder
from irst_ros.io.labels import Label, Labels
from irst_ros.io.labels.classes import class_name
from irst_ros.io.labels.layouts import set_folders, text_files
from irst_ros.io.labels.text import number_in_cell

NAME_LISTS = ("*.names", "classes.txt", "_darknet.labels")
MAX_FRACTION = 1.5
"""A box may reach a little past the edge."""


def read_yolo(label_folder: Path, images: ImageFolder) -> Labels:
    """An image with no file shows no target."""
    labels, (names, has_keypoints) = Labels(), _description(label_folder, images.path.absolute())
    files = text_files(label_folder)
    for number, image in zip(images.numbers, images.files, strict=True):
        if (path := files.get(image.stem)) is None:
            continue
        lines = read_text(path).splitlines()
        shape = read_image(image).shape if lines else ()
        try:
            for line, text in enumerate(lines, 1):
                if cells := text.split():
                    labels.add(
                        number, _label(cells[:5] if has_keypoints else cells, line, names, shape)
                    )
        except ValueError as error:
            raise InputError(f"{path}: {error}") from error
    return labels


def _label(cells: list[str], line: int, names: dict[str, str], shape: tuple[int, ...]) -> Label:
    """Parses a row: the class, a box or a polygon, and an optional extra value."""
    if len(cells) < 5:
        raise ValueError(f"line {line} has {len(cells)} values, and YOLO's rows have 5 or more")
    # CVAT appends a track's id, and Ultralytics a score.
    last = "" if len(cells) % 2 else cells.pop()
    index, *fractions = (number_in_cell(cell, "a value", line) for cell in cells)
    if max(map(abs, fractions)) > MAX_FRACTION or (len(fractions) == 4 and min(fractions[2:]) < 0):
        raise ValueError(f"line {line}: YOLO's values are fractions of the image size, from 0 to 1")
    kind = f"{index:g}"
    if not kind.isdigit() or (names and kind not in names):
        raise ValueError(f"line {line}: {kind} is not the number of one of the set's classes")
    xs, ys = [x * shape[1] for x in fractions[::2]], [y * shape[0] for y in fractions[1::2]]
    if len(fractions) == 4:
        box = xs[0] - xs[1] / 2, ys[0] - ys[1] / 2, xs[1], ys[1]
    else:
        box = min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)
    return Label.from_corner(*box, last * last.isdigit(), class_name(names.get(kind, kind)))


def _description(label_folder: Path, folder: Path) -> tuple[dict[str, str], bool]:
    """Class names by number, from the nearest file with them, and whether rows have keypoints."""
    folders = set_folders(folder)
    # Roboflow puts its data.yaml above the split folders, which contain `images`.
    for place in (label_folder, *folders, *folders[-1].parents[: folder.name == "images"]):
        for path in sorted(place.glob("[!.]*.[yY]*[lL]")):
            if contains(path, rb"(^|[\r\n])\W{0,3}names\W{0,2}:"):
                content = read_yaml(path)
                if not isinstance(names := content.get("names"), list | dict):
                    raise InputError(f"{path}: `names` must list the classes")
                pairs = names.items() if isinstance(names, dict) else enumerate(names)
                return {str(k): str(name) for k, name in pairs}, "kpt_shape" in content
        for path in (path for pattern in NAME_LISTS for path in sorted(place.glob(pattern))):
            lines = filter(str.strip, read_text(path).splitlines())
            return {str(k): name for k, name in enumerate(lines)}, False
    return {}, False
