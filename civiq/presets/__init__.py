"""Read presets: a community's name, consent text, covenant, strata and targets, in TOML."""

import math
import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator

from studies import time_zones
from surveys.groups.definition import ANY, Definition
from surveys.setup.stratum_names import PATTERN, RESERVED
from tabular.encoding import as_utf8
from tabular.errors import InputError

FOLDER = Path(__file__).parent

Name = Annotated[str, Field(min_length=1, max_length=200)]


class StratumPreset(BaseModel, extra="forbid"):
    name: str = Field(pattern=PATTERN)
    question: Name
    levels: list[Name] = Field(min_length=2)
    targets: dict[str, Annotated[float, Field(gt=0)]] = {}
    source: str = ""
    caveat: str = ""
    timing: Literal["as_needed", "first", "later"] = "as_needed"

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.name in RESERVED:
            raise ValueError(f"exports use the name {self.name}, so choose another")
        if len({level.casefold() for level in self.levels}) < len(self.levels):
            raise ValueError(f"{self.name} lists a level twice")
        if unknown := self.targets.keys() - set(self.levels):
            raise ValueError(f"{self.name} has a target for {min(unknown)!r}, which is no level")
        total = sum(self.targets.values())
        if self.targets and not math.isclose(total, 1, abs_tol=0.005):
            raise ValueError(f"the targets of {self.name} sum to {total:g}, not 1")
        return self


class GroupPreset(BaseModel, extra="forbid"):
    name: str
    levels: dict[str, list[str]]
    match: Literal["any", "all"] | None = None
    target: float | None = None
    source: str = ""

    @property
    def definition(self) -> Definition:
        return Definition(self.name, self.levels, self.match or ANY, self.target)

    @model_validator(mode="after")
    def _is_a_definition(self) -> Self:
        if self.match is None and len(self.levels) > 1:
            raise ValueError(f'{self.name} has several strata, so give match as "any" or "all"')
        try:
            _ = self.definition
        except InputError as error:
            raise ValueError(str(error).removesuffix(".")) from None
        return self


class TopicPreset(BaseModel, extra="forbid"):
    name: Name
    pool: Literal["timely", "conflict", "knowledge"]
    category: str = ""
    quota: int | None = None


class CovenantPreset(BaseModel, extra="forbid"):
    text: str = Field(min_length=1)
    forbidden_uses: list[str] = Field(min_length=1)
    agreement: str = Field(min_length=1)


class WelcomePreset(BaseModel, extra="forbid"):
    asker: str = Field(default="", max_length=300)
    purpose: str = Field(default="", max_length=300)
    benefit: str = Field(default="", max_length=300)


class Preset(BaseModel, extra="forbid"):
    name: Name
    community: Name
    persona: Name
    language: str = Field(default="en", max_length=12)
    time_zone: str = time_zones.DEFAULT
    welcome: WelcomePreset = WelcomePreset()
    consent: str = ""
    key_points: list[Name] = Field(default=[], max_length=8)
    screener: list[Name] = ["Are you 18 or older?"]
    topics: list[TopicPreset] = []
    covenant: CovenantPreset | None = None
    strata: list[StratumPreset] = []
    groups: list[GroupPreset] = []

    @field_validator("time_zone")
    @classmethod
    def _is_a_zone(cls, typed: str) -> str:
        known = {name.casefold(): name for name in time_zones.names()}
        if zone := known.get(typed.strip().replace(" ", "_").casefold()):
            return zone
        raise ValueError(f"{typed!r} is no time zone; write one such as America/Chicago")

    @model_validator(mode="after")
    def _points_have_a_text(self) -> Self:
        if self.key_points and not self.consent.strip():
            raise ValueError("key_points lead a consent text, so give consent too")
        return self

    @field_validator("strata")
    @classmethod
    def _names_differ(cls, strata: list[StratumPreset]) -> list[StratumPreset]:
        if len({stratum.name for stratum in strata}) < len(strata):
            raise ValueError("two strata have the same name")
        return strata


def names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.toml"))


def load(name_or_path: str) -> Preset:
    """Read a built-in preset by its name, or any other by its path."""
    path = FOLDER / f"{name_or_path}.toml" if name_or_path in names() else Path(name_or_path)
    if not path.is_file():
        raise InputError(f"{name_or_path} is neither a file nor one of {', '.join(names())}.")
    return read(path, path.name)


def read(path: Path, name: str) -> Preset:
    """Read and check a preset file. `name` stands for it in messages."""
    try:
        return Preset.model_validate(tomllib.loads(as_utf8(path.read_bytes(), name).decode()))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{name} is not a TOML file: {error}.") from error
    except ValidationError as error:
        # A misspelt key also leaves the right one missing; the misspelling is the cause.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
        cause = first["msg"].removeprefix("Value error, ")
        if first["type"] == "extra_forbidden":
            cause = "presets have no such key, so check its spelling against the manual"
        raise InputError(f"{name}, {place}: {cause}." if place else f"{name}: {cause}.") from error
