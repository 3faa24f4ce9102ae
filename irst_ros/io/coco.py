"""The labelled objects of a folder of stills, from its COCO file."""

from collections import defaultdict
from pathlib import Path

from pydantic import BaseModel, ValidationError

from irst_ros.errors import InputError

FILE_NAME = "annotations.json"
Box = tuple[float, float, float, float]


class _Image(BaseModel):
    id: int
    file_name: str


class _Category(BaseModel):
    id: int
    name: str


class _Annotation(BaseModel):
    image_id: int
    category_id: int
    bbox: Box


class _Coco(BaseModel):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation]


def read_objects(folder: Path) -> dict[str, dict[str, list[Box]]]:
    """By file name and then class, each object's centre and size. Empty if there is no file."""
    if not (path := folder / FILE_NAME).exists():
        return {}
    objects: dict[str, dict[str, list[Box]]] = defaultdict(lambda: defaultdict(list))
    try:
        coco = _Coco.model_validate_json(path.read_text("utf-8-sig"))
        files = {image.id: Path(image.file_name).name for image in coco.images}
        names = {category.id: category.name for category in coco.categories}
        for annotation in coco.annotations:
            left, top, width, height = annotation.bbox
            box = left + (width - 1) / 2, top + (height - 1) / 2, width, height
            objects[files[annotation.image_id]][names[annotation.category_id]].append(box)
    except (ValidationError, UnicodeDecodeError, KeyError) as error:
        raise InputError(f"{path}: this is not a whole COCO file in UTF-8: {error}") from error
    return objects
