"""Makes a new course folder."""

import json
import os
import secrets
from functools import partial
from pathlib import Path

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


def create_course(folder: Path, lang: Language, timezone: str | None = None) -> None:
    """Write the settings, the example sets, the secret and the database. No file is replaced."""
    if (folder / "course.toml").exists():
        raise Refusal(f"{folder} is already a course. Choose another folder.")
    if (folder / MARKER).exists():
        raise Refusal(f"{folder} holds an unfinished restore. Run `restore` again to finish it.")
    zone = validate(CourseConfig, {"timezone": timezone or USUAL_ZONE[lang]}, "--timezone").timezone
    examples = EXAMPLES / lang
    (folder / "sets").mkdir(parents=True, exist_ok=True)
    for example in (examples / "sets").iterdir():
        _write_new(folder / "sets" / example.name, example.read_text(encoding="utf-8"))
    _write_new(folder / ".gitignore", "\n".join(PRIVATE) + "\n")
    _write_new(folder / "secret", secrets.token_hex(32) + "\n", mode=0o600)
    # Written last, so that `init` can be run again after any failure before it.
    settings = (examples / "course.toml").read_text(encoding="utf-8")
    _write_new(folder / "course.toml", settings.replace('"UTC"', json.dumps(zone)))
    with Course(folder):
        pass


def _write_new(path: Path, text: str, mode: int = 0o666) -> None:
    """Write a file whole or not at all, since the next run would keep one that was cut short."""
    if not path.exists():
        draft = path.with_name(f".{path.name}.part")
        draft.unlink(missing_ok=True)
        with open(draft, "xb", opener=partial(os.open, mode=mode)) as file:
            file.write(text.encode())
            flush_to_disk(file)
        draft.rename(path)
