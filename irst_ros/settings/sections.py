"""Each setting's type, limits, default and description, section by section."""

import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from irst_ros.zones import EXAMPLE, MAX_ZONES, Zone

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
        " video. `auto` is `both`, except with one-stage weights: those need twice the time for"
        " `both`, and so get `hot`.",
    )
    crop_top: int = Field(default=0, ge=0, description="Rows to ignore at the top.")
    crop_bottom: int = Field(default=0, ge=0, description="Rows to ignore at the bottom.")
    crop_left: int = Field(default=0, ge=0, description="Columns to ignore at the left.")
    crop_right: int = Field(default=0, ge=0, description="Columns to ignore at the right.")
    crop_known_layouts: bool = Field(
        default=True,
        description="Remove the telemetry rows from frames of 640×514, 320×258, 160×122 and"
        " 256×384, unless `crop_top` or `crop_bottom` is set.",
    )
    mask: str = Field(
        default="",
        description="An image file of the frame's size. Its black pixels are ignored, such as"
        " parts of the robot or burnt-in text.",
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
        description="A measurement whose score is above this raises its track's score, and one"
        " below lowers it. A higher value gives fewer false tracks and misses more faint targets.",
        json_schema_extra=LIVE,
    )
    still_targets: Names = Field(
        default=(),
        description="Classes that are reported even when they do not move: `hot_spot`, and the"
        " classes that the weights were trained on, such as `person`. With `--set`, separate the"
        " names with commas.",
    )
    hot_spot_contrast: float = Field(
        default=0.95,
        ge=0.1,
        le=100,
        description="How much hotter than its surroundings a small `hot_spot` must be, as a"
        " multiple of the intensity range of the rest of the scene.",
        json_schema_extra=LIVE,
    )
    weights: str = Field(
        default="",
        description="A weights file from `irst train`; empty for the bundled ones.",
    )
    engine: Literal["auto", "cuda", "openvino", "onnxruntime", "torch"] = Field(
        default="auto",
        description="What runs the networks. `auto` uses CUDA if torch finds a GPU, else OpenVINO"
        " if it is installed, else ONNX Runtime.",
    )
    device: int = Field(
        default=0, ge=0, description="The index of the CUDA device, as torch numbers them."
    )
    threads: int = Field(
        default=0,
        ge=0,
        le=256,
        description="CPU threads for the networks; 0 for one per core, up to four.",
    )
    window_seconds: float = Field(
        default=0.67,
        gt=0,
        le=7,
        description="The length of the window of recent frames from which reference frames are"
        " sampled (n × μ frames in the detector paper).",
    )
    sampling: Sampling = Field(
        default="adaptive",
        description="How reference frames are sampled from the window. `adaptive` uses mutual"
        " information.",
    )
    memory_seconds: float = Field(
        default=3.2,
        ge=0,
        le=400,
        description="The greatest age of the oldest reference frame. A longer time finds slower"
        " targets.",
    )
    cache_megabytes: int = Field(
        default=256,
        ge=1,
        description="The memory limit for cached frames. With large frames, the window is"
        " shortened to fit it.",
    )
    refine_alignment: bool = Field(
        default=False,
        description="Refine the geometric alignment of reference frames with the trained"
        " alignment network.",
    )
    max_candidates: int = Field(
        default=500,
        ge=1,
        le=10000,
        description="The most heatmap peaks per frame; the strongest are kept.",
    )

    def trained_only(self) -> "DetectorSettings":
        """Without `hot_spot`, which no network detects."""
        learnt = tuple(kind for kind in self.still_targets if kind != HOT_SPOT)
        return self.model_copy(update={"still_targets": learnt})


class TrackerSettings(Section):
    mode: Literal["fused", "kalman", "attention", "none"] = Field(
        default="fused",
        description="`fused` uses the detector and the attention tracker. `kalman` uses only the"
        " detector. `attention` uses only the attention tracker, and follows only a locked"
        " target. `none` reports each frame's detections without tracking.",
    )
    confirm_evidence: float = Field(
        default=4.0,
        ge=0,
        le=12,
        description="The track score, in log-odds, at which a track is confirmed and first"
        " reported.",
        json_schema_extra=LIVE,
    )
    coast_seconds: float = Field(
        default=1.0,
        gt=0,
        le=60,
        description="How long a well-established track is kept after its last measurement.",
        json_schema_extra=LIVE,
    )
    max_tracks: int = Field(
        default=200,
        ge=1,
        le=2000,
        description="The most tracks at one time; the strongest are kept.",
    )
    backbone: Literal["light", "vgg16"] = Field(
        default="light",
        description="The attention tracker's feature network. `vgg16` is the tracker paper's; it"
        " needs timm and downloads its weights.",
    )
    weights: str = Field(
        default="",
        description="A weights file for the `light` backbone; empty for the bundled one.",
    )
    ldn_weight: float = Field(
        default=0.2,
        ge=0,
        le=1,
        description="The weight of the LDN (local directional number) stream in the attention"
        " tracker's response; the image stream has the rest.",
    )
    target_attention: bool = Field(
        default=True,
        description="Locate a target with only the feature channels that separate it from its"
        " background.",
    )
    size_attention: bool = Field(
        default=True,
        description="Estimate a target's size with only the feature channels that respond to"
        " scale.",
    )


class CameraSettings(Section):
    field_of_view: float = Field(
        default=0.0,
        ge=0,
        lt=180,
        description="The horizontal field of view in degrees, which gives bearings without a"
        " calibration; 0 if unknown.",
        json_schema_extra=LIVE,
    )
    fixed_frame: str = Field(
        default="",
        description="The tf frame for bearings and positions, with z up. Empty means the camera's"
        " own frame, or `map` if `ground.model` is set.",
    )
    fix_topic: str = Field(
        default="",
        description="The NavSatFix topic, for latitudes and longitudes. Empty means `fix`, or a"
        " bag's only NavSatFix topic.",
    )
    frame: str = Field(
        default="", description="The camera's tf frame. Empty means the images' `frame_id`."
    )
    frame_is_optical: bool | Literal["auto"] = Field(
        default="auto",
        description="True if the camera's tf frame has z forward and y down. False if it has x"
        " forward and z up, as a Boson's does. `auto` assumes false for names like `camera_link`"
        " and Gazebo's `model/link/sensor`.",
    )
    image_kind: Literal["auto", "raw", "rectified"] = Field(
        default="auto",
        description="Raw images follow CameraInfo's K and D, and rectified ones its P and R."
        " `auto` takes topics named like `image_rect` as rectified.",
    )


class GroundSettings(Section):
    model: Literal["none", "plane"] = Field(
        default="none",
        description="`plane` gives each target a position, where its bearing intersects level"
        " ground.",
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
        description="The standard deviation of the camera's attitude about each axis, in degrees.",
        json_schema_extra=LIVE,
    )
    position_deviation: float = Field(
        default=0.5,
        ge=0,
        le=1000,
        description="The standard deviation of the camera's x and y, in metres.",
        json_schema_extra=LIVE,
    )
    min_depression: float = Field(
        default=10.0,
        ge=0.1,
        le=90,
        description="The minimum angle below the horizon, in degrees, at which a bearing gives a"
        " position.",
        json_schema_extra=LIVE,
    )


class TemperatureSettings(Section):
    scale: float = Field(
        default=0.0,
        ge=0,
        le=1000,
        description="Kelvin per count of a radiometric camera; 0 for no temperatures.",
    )
    offset: float = Field(default=ABSOLUTE_ZERO, description="The temperature at count 0, in °C.")
    limit: float = Field(
        default=ABSOLUTE_ZERO,
        ge=ABSOLUTE_ZERO,
        description="A temperature in °C. If it is set, every region at least this hot is a"
        " `hot_spot`, whatever its size and contrast.",
        json_schema_extra=LIVE,
    )

    def celsius(self, counts: float | None) -> float | None:
        return self.offset + self.scale * counts if self.scale and counts is not None else None

    def limit_in_counts(self) -> float | None:
        return (self.limit - self.offset) / self.scale if self.limit > ABSOLUTE_ZERO else None

    @model_validator(mode="after")
    def _check_limit(self) -> "TemperatureSettings":
        if self.limit > ABSOLUTE_ZERO and not self.scale:
            raise ValueError("temperature.limit needs temperature.scale, in kelvin per count")
        return self


class AlertSettings(Section):
    min_age: float = Field(
        default=1.0,
        ge=0,
        le=3600,
        description="The minimum age, in seconds, for a track to become an alert.",
        json_schema_extra=LIVE,
    )
    min_size: float = Field(
        default=0.0,
        ge=0,
        description="The minimum length of a target's longer side, in pixels, for an alert.",
        json_schema_extra=LIVE,
    )
    min_speed: float = Field(
        default=0.0,
        ge=0,
        description="The minimum speed relative to the background, in pixels per second, for an"
        " alert.",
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
        description="An alert ends when its track has been excluded by the zones or by"
        " `alerts.classes` for this long.",
        json_schema_extra=LIVE,
    )


class ZoneSettings(Section):
    include: tuple[str, ...] = Field(
        default=(),
        description="If any zones are listed, only tracks inside one of them become alerts. A"
        " zone is a name, then `pixels`, `angles`, `ground` or `latlon`, then the corners. With"
        " `--set`, separate zones with `;`.",
        json_schema_extra=LIVE,
    )
    exclude: tuple[str, ...] = Field(
        default=(),
        description=f"Tracks inside one of these do not become alerts. An example: `{EXAMPLE}`.",
        json_schema_extra=LIVE,
    )

    def parsed(self) -> list[tuple[Zone, bool]]:
        """Each zone, and whether it is from `include`."""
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
        if len(texts) > MAX_ZONES:
            raise ValueError(f"there are {len(texts)} zones, and {MAX_ZONES} is the limit")
        for text in texts:
            Zone.parse(text)
        return texts


class NodeSettings(Section):
    autostart: bool = Field(
        default=True,
        description="Configure and activate the node at its start, without a lifecycle manager.",
    )
