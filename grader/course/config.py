"""Reads and checks `course.toml`."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import Field, field_validator, model_validator

from exercises.kind import Model
from exercises.refusal import Refusal
from exercises.text import Language
from exercises.validation import parse_toml, validate
from grader.decoding import decode
from grader.sandbox.limits import Limits


class LimitSettings(Model):
    """The `[limits]` table: the time, memory and output allowed to each function of a student's."""

    cpu_seconds: float = Field(Limits.cpu_seconds, gt=0, le=600)
    wall_seconds: float = Field(Limits.wall_seconds, gt=0, le=3600)
    memory_mb: int = Field(Limits.memory_mb, ge=64, le=65_536)
    output_kb: int = Field(Limits.output_kb, ge=1, le=10_000)


class Category(Model):
    """A `[[final.category]]`: the mean of its sets, without the `drop` lowest."""

    name: str = Field(min_length=1, max_length=100)
    weight: float = Field(ge=0.001, le=1_000_000, strict=True)
    sets: tuple[str, ...] = Field(min_length=1)
    drop: int = Field(0, ge=0, strict=True)

    @model_validator(mode="after")
    def _keeps_a_set(self) -> Self:
        if self.drop >= len(self.sets):
            raise ValueError(
                f"`drop` leaves {self.name} no set. Make it less than {len(self.sets)}"
            )
        return self


class FinalSettings(Model):
    """The `[final]` table: how the final grade is made up."""

    scale: float = Field(10, ge=1, le=1_000_000, strict=True)
    decimals: int = Field(1, ge=0, le=6, strict=True)
    category: tuple[Category, ...] = ()

    @property
    def sets(self) -> list[str]:
        return [id for category in self.category for id in category.sets]

    @model_validator(mode="after")
    def _has_distinct_categories(self) -> Self:
        if not self.category:
            raise ValueError("add a [[final.category]] with a `name`, a `weight` and `sets`")
        for key, values in ("name", [c.name for c in self.category]), ("sets", self.sets):
            if twice := [value for value, count in Counter(values).items() if count > 1]:
                raise ValueError(f"`{twice[0]}` is in the categories' `{key}` twice. Keep one")
        return self


class CourseConfig(Model):
    title: str = ""
    institution: str = ""
    language: Language = "en"
    timezone: str = "UTC"
    database: str | None = None
    lock_seconds: float = Field(15, gt=0, le=3600)
    assistants_may: list[Literal["extend", "override"]] = Field(default_factory=list)
    lti_sections: dict[str, Annotated[str, Field(min_length=1, max_length=200)]] = Field(
        default_factory=dict
    )
    limits: LimitSettings = Field(default_factory=LimitSettings)
    final: FinalSettings | None = None

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            return ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            wanted = name.strip().lower().replace(" ", "_")
            for known in available_timezones():
                if known.lower() == wanted:
                    return known
            raise ValueError("use a time zone such as America/Sao_Paulo or UTC") from None


def read_toml(path: Path) -> dict[str, Any]:
    """Parse a TOML file, whatever its encoding."""
    return parse_toml(decode(path.read_bytes()), str(path))


def read_config(folder: Path) -> CourseConfig:
    path = folder / "course.toml"
    if not path.is_file():
        raise Refusal(
            f"{folder.resolve()} is not a course: it has no course.toml. "
            "Name the course with --course DIR, or make one with `treegrade init DIR`."
        )
    return validate(CourseConfig, read_toml(path), str(path))


def rename_in_final(folder: Path, old: str, new: str) -> None:
    """Make the final grade's categories follow a set's new name. The rest of the file is kept."""
    final = read_config(folder).final
    if final is None or old not in final.sets or new in final.sets:
        return
    import tomlkit  # only this and `init --from` need it

    path = folder / "course.toml"
    settings: Any = tomlkit.parse(decode(path.read_bytes()))
    for category in settings["final"]["category"]:
        if old in category["sets"]:
            category["sets"][category["sets"].index(old)] = new
    path.write_bytes(tomlkit.dumps(settings).encode())
