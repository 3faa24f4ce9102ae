"""One model of the settings, for ROS parameters, YAML files, `--set` and the reference."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, field_validator, model_validator
from pydantic.fields import FieldInfo

from irst_ros.errors import InputError
from irst_ros.files import read_yaml, validated

RENAMED = ("detector.window", "detector.memory")
LIVE: dict[str, Any] = {"live": True}
Sampling = Literal["adaptive", "uniform", "random"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class InputSettings(Section):
    polarity: Literal["auto", "hot", "cold", "both"] = Field(
        default="auto",
        description="`hot` finds only bright targets, and `cold` only dark ones, as in black-hot"
        " video. `auto` is `both`, or `hot` for one-stage weights,"
        " which take twice as long for both.",
    )
    crop_top: int = Field(default=0, ge=0, description="Rows to ignore at the top.")
    crop_bottom: int = Field(default=0, ge=0, description="Rows to ignore at the bottom.")
    crop_left: int = Field(default=0, ge=0, description="Columns to ignore at the left.")
    crop_right: int = Field(default=0, ge=0, description="Columns to ignore at the right.")
    crop_known_layouts: bool = Field(
        default=True,
        description="Where no rows are cropped, cut the data rows off frames of 640×514, 320×258,"
        " 160×122 and 256×384.",
    )
    mask: str = Field(
        default="", description="An image of the frame's size, black where the robot is in view."
    )
    repair_defects: bool = Field(
        default=True, description="Learn hot, dead and blinking pixels, and repair them."
    )
    defects: str = Field(
        default="",
        pattern=r"^\s*(\d{1,5}x\d{1,5}:(\s*\d{1,5},\d{1,5})*\s*)?$",
        description="Defects to repair from the first frame on, as `irst calibrate` writes them:"
        " `WIDTHxHEIGHT: X,Y X,Y …`.",
    )


class DetectorSettings(Section):
    threshold: float = Field(
        default=0.7,
        gt=0,
        lt=1,
        description="Measurements above this score count towards a track, and those below against.",
        json_schema_extra=LIVE,
    )
    still_targets: tuple[str, ...] = Field(
        default=(),
        description="Kinds of object that are reported even at rest. The `two-stage` weights know"
        " `person`. `--set` takes names with commas between them.",
    )
    weights: str = Field(
        default="",
        description="A weights file from `irst train`; empty for the bundled one-stage weights, or"
        " `two-stage` for the bundled ones with a verifier.",
    )
    engine: Literal["auto", "cuda", "openvino", "onnxruntime", "torch"] = Field(
        default="auto",
        description="`auto` takes CUDA where torch finds it, else OpenVINO where it is installed,"
        " else ONNX Runtime.",
    )
    threads: int = Field(
        default=0, ge=0, le=256, description="CPU threads for the network; 0 for up to four."
    )
    window_seconds: float = Field(
        default=0.67,
        gt=0,
        le=7,
        description="How far back frames are sampled from: the paper's n × μ frames.",
    )
    sampling: Sampling = Field(
        default="adaptive", description="How frames are chosen from the window."
    )
    memory_seconds: float = Field(
        default=3.2,
        ge=0,
        le=400,
        description="How far back the oldest reference frame may lie. It shows slow targets.",
    )
    cache_megabytes: int = Field(
        default=256,
        ge=1,
        description="Budget for cached features. Large frames get a shorter window to fit it.",
    )
    refine_alignment: bool = Field(
        default=False, description="Refine the geometric alignment with the learnt estimator."
    )
    max_candidates: int = Field(
        default=500, ge=1, le=10000, description="Peaks per frame; the strongest are kept."
    )

    @field_validator("still_targets", mode="before")
    @classmethod
    def _split_names(cls, value: Any) -> Any:
        """ROS gives an empty list as None."""
        return re.findall(r"[^\s,\[\]\"']+", value) if isinstance(value, str) else value or ()

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, values: Any) -> Any:
        """Format version 1 counted the history in frames, of a 30 Hz camera."""
        if isinstance(values, dict):
            values = dict(values)
            for old in values.keys() & {name.partition(".")[2] for name in RENAMED}:
                values[f"{old}_seconds"] = round(
                    TypeAdapter(int).validate_python(values.pop(old)) / 30, 2
                )
        return values


class TrackerSettings(Section):
    mode: Literal["fused", "kalman", "attention", "none"] = Field(
        default="fused",
        description="`kalman` leaves out the attention tracker, `attention` leaves out the detector"
        " and follows only a lock, and `none` reports each frame's peaks.",
    )
    confirm_evidence: float = Field(
        default=4.0,
        ge=0,
        le=12,
        description="The track score, in log-odds, at which a track is first reported.",
        json_schema_extra=LIVE,
    )
    coast_seconds: float = Field(
        default=1.0,
        gt=0,
        le=60,
        description="How long a well-established track outlives its last measurement.",
        json_schema_extra=LIVE,
    )
    max_tracks: int = Field(
        default=200, ge=1, le=2000, description="Tracks at one time; the strongest are kept."
    )
    backbone: Literal["light", "vgg16"] = Field(
        default="light", description="`vgg16` is as published. It needs timm, and a download."
    )
    weights: str = Field(
        default="", description="Weights for the light backbone; empty for the bundled ones."
    )
    ldn_weight: float = Field(
        default=0.2,
        ge=0,
        le=1,
        description="The LDN stream's share of the response; the image stream has the rest.",
    )
    target_attention: bool = Field(
        default=True, description="Locate a target with only the channels that pick it out."
    )
    size_attention: bool = Field(
        default=True, description="Search over scale with only the channels that rank sizes."
    )


class CameraSettings(Section):
    field_of_view: float = Field(
        default=0.0,
        ge=0,
        lt=180,
        description="Horizontal, in degrees, for bearings without a calibration; 0 for none.",
    )
    fixed_frame: str = Field(
        default="", description="The tf frame of the bearings; empty for the camera's own."
    )
    frame: str = Field(
        default="", description="The camera's tf frame, where the images' `frame_id` is not it."
    )
    frame_is_optical: bool | Literal["auto"] = Field(
        default="auto",
        description="False where the camera's tf frame has x forward and z up, as a Boson's does."
        " `auto` assumes that for names like `camera_link` and Gazebo's `model/link/sensor`.",
    )
    image_kind: Literal["auto", "raw", "rectified"] = Field(
        default="auto",
        description="Raw images follow CameraInfo's K and D, and rectified ones its P and R."
        " `auto` takes topics named like `image_rect` as rectified.",
    )


class NodeSettings(Section):
    autostart: bool = Field(
        default=True, description="Configure and activate at start, with no lifecycle manager."
    )


class Settings(Section):
    input: InputSettings = InputSettings()
    detector: DetectorSettings = DetectorSettings()
    tracker: TrackerSettings = TrackerSettings()
    camera: CameraSettings = CameraSettings()
    node: NodeSettings = NodeSettings()

    def flat(self) -> dict[str, Any]:
        """Values by dotted name, as ROS names parameters."""
        return dict(_flatten(self.model_dump()))

    def changes(self) -> dict[str, Any]:
        """The values that are not the defaults."""
        defaults = Settings().flat()
        return {name: value for name, value in self.flat().items() if value != defaults[name]}

    def updated(self, values: Mapping[str, Any], origin: object = "settings") -> "Settings":
        """A copy with `values`, by dotted or nested name. Errors name `origin`."""
        known, nested = fields(), self.model_dump()
        for name, value in _flatten(values):
            if name not in known and name not in RENAMED:
                raise InputError(f"{origin}: there is no setting '{name}'{_hint(name, known)}")
            section, key = name.split(".")
            nested[section][key] = value
        return validated(Settings, nested, origin)


def fields() -> dict[str, FieldInfo]:
    return {
        f"{section}.{name}": field
        for section, values in Settings()
        for name, field in type(values).model_fields.items()
    }


def is_live(name: str) -> bool:
    return fields()[name].json_schema_extra == LIVE


def load_settings(config: Path | None = None, assignments: Iterable[str] = ()) -> Settings:
    """Defaults, then a YAML file (plain, or a ROS parameter file), then `name=value` texts."""
    settings = Settings()
    if config is not None:
        settings = settings.updated(_our_block(config), config)
    pairs = [assignment.partition("=") for assignment in assignments]
    for name, equals, _ in pairs:
        if not equals:
            raise InputError(f"--set {name}: write it as name=value")
    return settings.updated({name.strip(): value.strip() for name, _, value in pairs}, "--set")


def _our_block(path: Path) -> dict[str, Any]:
    """A plain file's values, or those that a ROS parameter file holds for the node."""
    blocks: dict[str, dict[str, Any]] = {}
    for name, value in _flatten(read_yaml(path)):
        node, _, parameter = name.rpartition("ros__parameters.")
        if parameter != "use_sim_time":
            blocks.setdefault(node.rstrip(".").replace(".", "/"), {})[parameter] = value
    shared = [node for node in blocks if not node or node.endswith("*")]
    named = [node for node in blocks if node.split("/")[-1] == "irst"]
    if len(named) > 1:
        raise InputError(f"{path}: it has parameters for several nodes: {', '.join(named)}")
    if blocks and not shared + named:
        raise InputError(f"{path}: it has no parameters for the node 'irst', or for '/**'")
    return {name: value for node in shared + named for name, value in blocks[node].items()}


def _flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _hint(name: str, known: Iterable[str]) -> str:
    same_key = [other for other in known if other.split(".")[-1] == name.split(".")[-1]]
    close = same_key or difflib.get_close_matches(name, list(known), 1, cutoff=0.5)
    return f"; did you mean '{close[0]}'?" if close else ""
