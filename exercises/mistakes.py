"""The named mistakes: what each is called, where the chapter covers it, and what to tell a student.

`exercises.methods` makes the numerical ones executable.
"""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from exercises.text import Text

__all__ = ["Mistake"]


@dataclass(frozen=True)
class Mistake:
    """A named mistake. Students read its explanation early, so it must not reveal the answer."""

    name: str
    section: str
    explanation: Text


def _read(path: Path) -> dict[str, Mistake]:
    entries = tomllib.loads(path.read_text(encoding="utf-8"))
    return {
        name: Mistake(name, entry["section"], Text(entry["en"], entry["pt"]))
        for name, entry in entries.items()
    }


MISTAKES = _read(Path(__file__).with_suffix(".toml"))
