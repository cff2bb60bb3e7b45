"""What an attempt held that could not be read. A grade goes by a fault's kind, never its words."""

import json
import re
from dataclasses import dataclass
from typing import Any, Literal

from exercises.text import Text

# Scanned papers were once stored with only these words. They are data, and are never reworded.
_ONCE_UNCHECKED = "Some answers on the scanned paper are still to be checked by a person."
_ONCE_UNSCANNED = re.compile(r"A page with answers to (.+) has not been scanned\.")


@dataclass(frozen=True)
class Fault(Text):
    """A message for the student, and what it is about."""

    kind: Literal["unread", "unchecked", "unscanned"] = "unread"
    """On a scanned paper, a box may be "unchecked", and the page of an item "unscanned"."""
    item: str | None = None


def load_faults(stored: str | None) -> tuple[Fault, ...]:
    """The faults in an attempt's JSON."""
    return tuple(map(_load, json.loads(stored))) if stored else ()


def _load(fields: dict[str, Any]) -> Fault:
    if "kind" not in fields:
        if fields["en"] == _ONCE_UNCHECKED:
            return Fault(**fields, kind="unchecked")
        if lost := _ONCE_UNSCANNED.fullmatch(fields["en"]):
            return Fault(**fields, kind="unscanned", item=lost[1])
    return Fault(**fields)
