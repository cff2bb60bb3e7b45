"""Makes a new course folder."""

import json
import os
import secrets
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

import tzlocal

from db.private_files import keep_private
from exercises.refusal import Refusal
from exercises.text import Language
from exercises.validation import validate
from grader.course.config import CourseConfig
from grader.course.course import Course
from grader.course.maintenance.unfinished_restore import MARKER
from grader.files import flush_to_disk

EXAMPLES = Path(__file__).parents[1] / "examples"
USUAL_ZONE: dict[Language, str] = {"pt-BR": "America/Sao_Paulo", "en": "UTC"}
PRIVATE = ("secret", "course.db*", ".handouts/")


def create_course(folder: Path, lang: Language, timezone: str | None = None) -> str:
    """Write the settings, the example sets, the secret and the database. No file is replaced.

    Returns the course's time zone.
    """
    check_unused(folder)
    zone = validate(CourseConfig, {"timezone": timezone or _own_zone(lang)}, "--timezone").timezone
    examples = EXAMPLES / lang
    sets = {f"sets/{path.name}": path.read_bytes() for path in (examples / "sets").glob("[!.]*")}
    settings = (examples / "course.toml").read_text(encoding="utf-8")
    write_course(folder, sets, settings.replace('"UTC"', json.dumps(zone)))
    with Course(folder):
        return zone


def _own_zone(lang: Language) -> str:
    """This machine's time zone. Servers are kept on UTC, which says nothing of the class."""
    with suppress(LookupError, OSError, ValueError):
        if (name := tzlocal.get_localzone_name()) and "/" in name and not name.startswith("Etc/"):
            return name
    return USUAL_ZONE[lang]


def check_unused(folder: Path) -> None:
    if (folder / "course.toml").exists():
        raise Refusal(f"{folder} is already a course. Choose another folder.")
    if (folder / MARKER).exists():
        raise Refusal(f"{folder} holds an unfinished restore. Run `restore` again to finish it.")


def write_course(folder: Path, files: Mapping[str, bytes], settings: str) -> None:
    """Write these files, by their paths in the course, with a new secret and `course.toml`."""
    (folder / "sets").mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        _write_new(folder / name, content)
    _write_new(folder / ".gitignore", "".join(f"{name}\n" for name in PRIVATE).encode())
    _write_new(folder / "secret", f"{secrets.token_hex(32)}\n".encode(), private=True)
    # Written last, so that `init` can be run again after any failure before it.
    _write_new(folder / "course.toml", settings.encode())


def _write_new(path: Path, content: bytes, *, private: bool = False) -> None:
    """Write a file whole or not at all, since the next run would keep one that was cut short."""
    if not path.exists():
        draft = path.with_name(f".{path.name}.part")
        draft.unlink(missing_ok=True)
        with open(draft, "xb", opener=partial(os.open, mode=0o600 if private else 0o666)) as file:
            if private:
                keep_private(draft)
            file.write(content)
            flush_to_disk(file)
        draft.rename(path)
