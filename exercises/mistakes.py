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

    @property
    def title(self) -> Text:
        """A heading for the class report. A course's own mistake has only its name to go by."""
        if MISTAKES.get(self.name) == self:
            return Text(**_ENTRIES[self.name]["title"])
        return Text.same(self.name.replace("_", " ").replace("-", " ").capitalize())


_ENTRIES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
MISTAKES = {
    name: Mistake(name, entry["section"], Text(entry["en"], entry["pt"]))
    for name, entry in _ENTRIES.items()
}
