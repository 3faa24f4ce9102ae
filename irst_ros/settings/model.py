"""All settings as one object, with the checks that involve several sections."""

import difflib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pydantic import Field, ValidationInfo, field_validator, model_validator
from pydantic.fields import FieldInfo

from irst_ros.errors import InputError
from irst_ros.files import validated
from irst_ros.settings.migration import OLD_NAMES, migrated
from irst_ros.settings.sections import (
    ABSOLUTE_ZERO,
    LIVE,
    AlertSettings,
    CameraSettings,
    DetectorSettings,
    GroundSettings,
    InputSettings,
    NodeSettings,
    Section,
    TemperatureSettings,
    TrackerSettings,
    ZoneSettings,
)
from irst_ros.zones import EXAMPLE, GROUND, LATLON


class Settings(Section):
    input: InputSettings = InputSettings()
    detector: DetectorSettings = DetectorSettings()
    tracker: TrackerSettings = TrackerSettings()
    ground: GroundSettings = GroundSettings()
    camera: CameraSettings = Field(default=CameraSettings(), validate_default=True)
    temperature: TemperatureSettings = TemperatureSettings()
    alerts: AlertSettings = AlertSettings()
    zones: ZoneSettings = ZoneSettings()
    node: NodeSettings = NodeSettings()

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, values: Any) -> Any:
        return migrated(values) if isinstance(values, dict) else values

    @field_validator("camera")
    @classmethod
    def _default_to_map_frame(cls, camera: CameraSettings, info: ValidationInfo) -> CameraSettings:
        """Positions need a fixed frame."""
        if camera.fixed_frame or info.data.get("ground", GroundSettings()).model == "none":
            return camera
        return camera.model_copy(update={"fixed_frame": "map"})

    @field_validator("temperature")
    @classmethod
    def _refuse_black_hot(
        cls, temperature: TemperatureSettings, info: ValidationInfo
    ) -> TemperatureSettings:
        if (
            temperature.limit > ABSOLUTE_ZERO
            and info.data.get("input", InputSettings()).polarity == "cold"
        ):
            raise ValueError("temperature.limit finds hot regions, but input.polarity is 'cold'")
        return temperature

    @field_validator("alerts")
    @classmethod
    def _refuse_unknown_classes(cls, alerts: AlertSettings, info: ValidationInfo) -> AlertSettings:
        """A misspelt class would silence every alert."""
        known = "target", *info.data.get("detector", DetectorSettings()).still_targets
        if unknown := [name for name in alerts.classes if name not in known]:
            raise ValueError(
                f"alerts.classes has '{unknown[0]}', which is neither 'target' nor one of"
                " detector.still_targets"
            )
        return alerts

    @field_validator("zones")
    @classmethod
    def _require_ground_model(cls, zones: ZoneSettings, info: ValidationInfo) -> ZoneSettings:
        if info.data.get("ground", GroundSettings()).model == "none":
            for zone, _ in zones.parsed():
                if zone.space in (GROUND, LATLON):
                    raise ValueError(f"the zone '{zone.name}' needs ground.model: plane")
        return zones

    @property
    def describes_targets(self) -> bool:
        """Whether there are positions or temperatures to publish."""
        return self.ground.model != "none" or self.temperature.scale > 0

    def flat(self) -> dict[str, Any]:
        """Values by dotted name, as ROS names parameters."""
        return dict(flatten(self.model_dump()))

    def changes(self) -> dict[str, Any]:
        """The values that are not the defaults."""
        defaults = Settings().flat()
        return {name: value for name, value in self.flat().items() if value != defaults[name]}

    def updated(self, values: Mapping[str, Any], origin: object = "settings") -> "Settings":
        """A copy with `values`, by dotted or nested name. Errors name `origin`."""
        known, nested = fields(), self.model_dump()
        for name, value in flatten(values):
            if name in nested and value is None:  # a section's heading with nothing under it
                continue
            if name not in known and name not in OLD_NAMES:
                raise InputError(f"{origin}: {_explain_unknown(name, known)}")
            section, key = name.split(".")
            nested[section][key] = value
        return validated(Settings, nested, origin)


def fields() -> dict[str, FieldInfo]:
    """Every setting's definition, by dotted name."""
    return {
        f"{section}.{name}": field
        for section, values in Settings()
        for name, field in type(values).model_fields.items()
    }


def is_live(name: str) -> bool:
    """Whether the setting may change while frames are being processed."""
    return fields()[name].json_schema_extra == LIVE


def flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested values by dotted name."""
    for name, value in values.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _explain_unknown(name: str, known: Iterable[str]) -> str:
    problem = f"there is no setting '{name}'"
    if name.partition(".")[0] == "zones":
        return f"{problem}; zones are listed in 'zones.include' or 'zones.exclude': '{EXAMPLE}'"
    if inside := [other for other in known if other.startswith(f"{name}.")]:
        return f"'{name}' is a section, not a setting; its settings are {', '.join(inside)}"
    same_key = [other for other in known if other.split(".")[-1] == name.split(".")[-1]]
    close = same_key or difflib.get_close_matches(name, list(known), 1, cutoff=0.5)
    return f"{problem}; did you mean '{close[0]}'?" if close else problem
