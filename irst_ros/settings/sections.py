"""Each setting's type, limits, default and description, section by section."""

import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from irst_ros.zones import EXAMPLE, MOST_ZONES, Zone

HOT_SPOT = "hot_spot"
ABSOLUTE_ZERO = -273.15
LIVE: dict[str, Any] = {"live": True}
Sampling = Literal["adaptive", "uniform", "random"]


def _split_names(value: Any) -> Any:
    """ROS gives an empty list as None."""
    return re.findall(r"[^\s,\[\]\"']+", value) if isinstance(value, str) else value or ()


Names = Annotated[tuple[str, ...], BeforeValidator(_split_names)]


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
    still_targets: Names = Field(
        default=(),
        description="Kinds of object that are reported even at rest: `hot_spot`, and the classes"
        " that the weights have learnt, such as `person`. `--set` takes names with commas between"
        " them.",
    )
    hot_spot_contrast: float = Field(
        default=0.95,
        ge=0.1,
        le=100,
        description="How far a small `hot_spot` must stand above its surroundings, where the range"
        " of the rest of the scene is 1.",
        json_schema_extra=LIVE,
    )
    weights: str = Field(
        default="",
        description="A weights file from `irst train`; empty for the bundled ones.",
    )
    engine: Literal["auto", "cuda", "openvino", "onnxruntime", "torch"] = Field(
        default="auto",
        description="`auto` takes CUDA where torch finds it, else OpenVINO where it is installed,"
        " else ONNX Runtime.",
    )
    device: int = Field(
        default=0, ge=0, description="Which CUDA device runs the detector, as torch counts them."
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

    def learnt_only(self) -> "DetectorSettings":
        """For the networks, which know nothing of hot spots."""
        learnt = tuple(kind for kind in self.still_targets if kind != HOT_SPOT)
        return self.model_copy(update={"still_targets": learnt})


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
        json_schema_extra=LIVE,
    )
    fixed_frame: str = Field(
        default="",
        description="The tf frame of the bearings and positions, with z up. Empty is the camera's"
        " own frame, or `map` where there is a ground model.",
    )
    fix_topic: str = Field(
        default="",
        description="The NavSatFix topic, for latitudes and longitudes. Empty is `fix`, or a bag's"
        " only such topic.",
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


class GroundSettings(Section):
    model: Literal["none", "plane"] = Field(
        default="none", description="`plane` gives positions, where bearings meet level ground."
    )
    height: float = Field(
        default=0.0,
        ge=-1e5,
        le=1e5,
        description="The ground's z in the fixed frame, in metres. For a DJI video, its height"
        " above the take-off point.",
        json_schema_extra=LIVE,
    )
    height_deviation: float = Field(
        default=2.0,
        ge=0,
        le=1000,
        description="The standard deviation of the camera's height above the ground, in metres.",
        json_schema_extra=LIVE,
    )
    attitude_deviation: float = Field(
        default=1.0,
        ge=0,
        le=30,
        description="That of the camera's attitude about each axis, in degrees.",
        json_schema_extra=LIVE,
    )
    position_deviation: float = Field(
        default=0.5,
        ge=0,
        le=1000,
        description="That of the camera's x and of its y, in metres.",
        json_schema_extra=LIVE,
    )
    least_depression: float = Field(
        default=10.0,
        ge=0.1,
        le=90,
        description="A ray that points less than so many degrees down gives no position.",
        json_schema_extra=LIVE,
    )


class TemperatureSettings(Section):
    scale: float = Field(
        default=0.0,
        ge=0,
        le=1000,
        description="Kelvin for each count of a radiometric camera; 0 for no temperatures.",
    )
    offset: float = Field(
        default=ABSOLUTE_ZERO, description="The temperature of the count 0, in °C."
    )
    limit: float = Field(
        default=ABSOLUTE_ZERO,
        ge=ABSOLUTE_ZERO,
        description="In °C. Where it is raised, a `hot_spot` is any region at least this hot,"
        " whatever its size and contrast.",
        json_schema_extra=LIVE,
    )

    def celsius(self, counts: float | None) -> float | None:
        return self.offset + self.scale * counts if self.scale and counts is not None else None

    def limit_in_counts(self) -> float | None:
        return (self.limit - self.offset) / self.scale if self.limit > ABSOLUTE_ZERO else None

    @model_validator(mode="after")
    def _check_limit(self) -> "TemperatureSettings":
        if self.limit > ABSOLUTE_ZERO and not self.scale:
            raise ValueError("temperature.limit needs temperature.scale, in kelvin for each count")
        return self


class AlertSettings(Section):
    least_age: float = Field(
        default=1.0,
        ge=0,
        le=3600,
        description="A track must be so many seconds old to become an alert.",
        json_schema_extra=LIVE,
    )
    least_size: float = Field(
        default=0.0,
        ge=0,
        description="Its longer side must have so many pixels.",
        json_schema_extra=LIVE,
    )
    least_speed: float = Field(
        default=0.0,
        ge=0,
        description="It must move so many pixels a second against the background.",
        json_schema_extra=LIVE,
    )
    classes: Names = Field(
        default=(),
        description="The classes that become alerts: `target`, and those of"
        " `detector.still_targets`. Empty for all.",
        json_schema_extra=LIVE,
    )
    hold_seconds: float = Field(
        default=2.0,
        ge=0,
        le=3600,
        description="An alert ends when the zones or the classes have ruled its track out for"
        " this long.",
        json_schema_extra=LIVE,
    )


class ZoneSettings(Section):
    include: tuple[str, ...] = Field(
        default=(),
        description="If there are any, only tracks inside one become alerts. Each is a name, then"
        " `pixels`, `angles`, `ground` or `latlon`, then the corners. `--set` takes zones with `;`"
        " between them.",
        json_schema_extra=LIVE,
    )
    exclude: tuple[str, ...] = Field(
        default=(),
        description=f"Tracks inside one of these do not become alerts. An example: `{EXAMPLE}`.",
        json_schema_extra=LIVE,
    )

    def parsed(self) -> list[tuple[Zone, bool]]:
        """Each zone, and whether it includes."""
        both = (self.include, True), (self.exclude, False)
        return [(Zone.parse(text), includes) for texts, includes in both for text in texts]

    @field_validator("include", "exclude", mode="before")
    @classmethod
    def _split_zones(cls, value: Any) -> list[str]:
        given = value if isinstance(value, list | tuple) else [value or ""]
        if not all(isinstance(text, str) for text in given):
            raise ValueError(f'write each zone as one text in quotes, as in "{EXAMPLE}"')
        parts = (part.strip() for text in given for part in re.split(r"[;\n]", text))
        texts = [part for part in parts if part not in ("", "[]")]
        if len(texts) > MOST_ZONES:
            raise ValueError(f"there are {len(texts)} zones, and {MOST_ZONES} is the limit")
        for text in texts:
            Zone.parse(text)
        return texts


class NodeSettings(Section):
    autostart: bool = Field(
        default=True, description="Configure and activate at start, with no lifecycle manager."
    )
