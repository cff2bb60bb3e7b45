"""Reads and checks `course.toml`."""

from pathlib import Path
from typing import Any, Literal
from zoneinfo import ZoneInfo, available_timezones

from pydantic import Field, field_validator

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


class CourseConfig(Model):
    title: str = ""
    language: Language = "en"
    timezone: str = "UTC"
    database: str | None = None
    lock_seconds: float = Field(15, gt=0, le=3600)
    assistants_may: list[Literal["extend", "override"]] = Field(default_factory=list)
    limits: LimitSettings = Field(default_factory=LimitSettings)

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
