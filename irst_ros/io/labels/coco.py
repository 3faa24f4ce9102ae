"""Ground truth as a COCO file, for a folder of images or for a video."""

import logging
from collections import defaultdict
from pathlib import Path, PureWindowsPath

from pydantic import BaseModel, FiniteFloat, ValidationError

from irst_ros.errors import InputError
from irst_ros.files import read_text
from irst_ros.imaging.image_files import read_image
from irst_ros.io.frame import Sequence
from irst_ros.io.frame_names import numbers_in
from irst_ros.io.image_folder import ImageFolder
from irst_ros.io.labels import UNLABELLED, Label, Labels
from irst_ros.io.labels.classes import IGNORE, class_name
from irst_ros.io.paths import listed

logger = logging.getLogger(__name__)

Id = int | str


class _Image(BaseModel):
    id: Id
    file_name: str
    width: float | None = None
    height: float | None = None


class _Category(BaseModel):
    id: Id
    name: str


class _Attributes(BaseModel):
    track_id: Id | None = None


class _Annotation(_Attributes):
    image_id: Id
    category_id: Id
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    iscrowd: bool | None = None
    attributes: _Attributes | list[object] | None = None
    """Where CVAT puts the track's id."""

    def label(self, kind: str) -> Label:
        owner = self.attributes if isinstance(self.attributes, _Attributes) else self
        identity = self.track_id if owner.track_id is None else owner.track_id
        name = "" if identity is None else str(identity)
        return Label.from_corner(*self.bbox, name, IGNORE if self.iscrowd else kind)


class _Coco(BaseModel):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation]


def read_coco(path: Path, sequence: Sequence) -> Labels:
    try:
        coco = _Coco.model_validate_json(read_text(path))
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}".removeprefix(": ")
        raise InputError(f"{path}: this is not a valid COCO file: {problem}") from None
    if isinstance(sequence, ImageFolder):
        frames = _by_name(path, coco.images, sequence)
    else:
        frames = _by_number(path, coco.images)
    labels, images = Labels(), {image.id for image in coco.images}
    kinds = {category.id: class_name(category.name) for category in coco.categories}
    for index, found in enumerate(coco.annotations):
        if found.image_id not in images or found.category_id not in kinds:
            problem = f"annotations.{index} has an image or a category that is not listed"
            raise InputError(f"{path}: this is not a valid COCO file: {problem}")
        if min(found.bbox[2:]) < 0:
            raise InputError(f"{path}: annotations.{index} has a negative width or height")
        if found.image_id in frames:
            labels.add(frames[found.image_id], found.label(kinds[found.category_id]))
    if unlisted := set(sequence.numbers or range(sequence.length)) - set(frames.values()):
        logger.warning(
            "%s does not list %d of the frames, so they are not scored", path, len(unlisted)
        )
        labels.ignored.update({number: [UNLABELLED] for number in unlisted})
    return labels


def _by_name(path: Path, images: list[_Image], folder: ImageFolder) -> dict[Id, int]:
    """Maps image ids to frame numbers. If names repeat, the best matching folder path decides."""
    same_name = defaultdict(list)
    for image in images:
        same_name[PureWindowsPath(image.file_name).name].append(image)  # it takes both slashes
    frames: dict[Id, int] = {}
    for number, file in zip(folder.numbers, folder.files, strict=True):
        if not (found := same_name.pop(file.name, None)):
            continue
        fits = [_shared_parts(image, file) for image in found]
        if fits.count(max(fits)) > 1:
            raise InputError(f"{path}: it lists {file.name} more than once")
        image = found[fits.index(max(fits))]
        if not frames:
            _check_size(path, image, read_image(file).shape)
        frames[image.id] = number
    if same_name and path.absolute().parent == folder.path.absolute():
        logger.warning("%s: skipping %s: no such image", path, listed(map(Path, same_name)))
    return frames


def _shared_parts(image: _Image, file: Path) -> int:
    pairs = zip(
        PureWindowsPath(image.file_name).parts[::-1], file.absolute().parts[::-1], strict=False
    )
    return sum(one == other for one, other in pairs)


def _check_size(path: Path, image: _Image, shape: tuple[int, ...]) -> None:
    if image.width and image.height and (image.height, image.width) != shape[:2]:
        raise InputError(
            f"{path}: it labels {image.file_name} at {image.width:g}×{image.height:g},"
            f" and the image is {shape[1]}×{shape[0]}"
        )


def _by_number(path: Path, images: list[_Image]) -> dict[Id, int]:
    """CVAT calls a video's frames `frame_000000.png` and so on."""
    numbers = {image.id: numbers_in(Path(image.file_name))[-1:] for image in images}
    frames = {identity: number[0] for identity, number in numbers.items() if number}
    if len(set(frames.values())) < len(images):
        raise InputError(f"{path}: for a video, each file_name must end in its own frame number")
    return frames
