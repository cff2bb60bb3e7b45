"""Reads numbers as people type them."""

import math
import re
from dataclasses import dataclass

from exercises.text import Text, decimal, plain
from grader.marking.marks import Unreadable
from grader.translation import translator

_ = translator("marking")

MAX_LENGTH = 60
_DECIMAL = r"[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)"
_NUMERAL = re.compile(rf"({_DECIMAL})(?:(e[+-]?[0-9]+)|/({_DECIMAL}))?")
_PREFIX_OR_UNIT = re.compile(r"^[=≈~]+|(?:bits?|err(?:or|o)s?)?[.…]{0,3}$")
_SIGNS = str.maketrans("−–—‐‑⁄÷", "-----//")
# Two numbers are refused, since removing the space would turn "1 1/2" into 11/2.
_TWO_NUMBERS = re.compile(r"^[^.,]*[0-9]\s+[0-9]")
_SYMBOL = r"[^\W\d]\w*(?:\(\w+\))?"
_ARITHMETIC = r"(?:[0-9.,+\-−–*×x·/÷^²₂()\[\] ]|log|ln)+"
# Only a name or arithmetic may stand before an =, so that "0,9 child1 = 0,8" is not read as 0,8.
_WORKING = re.compile(rf"(?:{_SYMBOL} *[=≈])?(?:{_ARITHMETIC}[=≈])*", re.IGNORECASE)
_TEST = re.compile(r"^[^\W\d][\w ]*(?:<=|≤)")


@dataclass(frozen=True)
class TypedNumber:
    """A typed number, and its decimal places unless it was a fraction or had an exponent."""

    value: float
    places: int | None

    @property
    def echo(self) -> Text:
        """The value that was read, to as many places as were typed."""
        return plain(self.value) if self.places is None else decimal(self.value, self.places)


def read_number(text: str) -> TypedNumber:
    """Read `0,048`, `.048`, `12/25` or `4.8e-2`. One comma or point is always the decimal mark."""
    compact = _PREFIX_OR_UNIT.sub("", "".join(text.split()).lower().translate(_SIGNS))
    if len(compact) <= MAX_LENGTH and not _TWO_NUMBERS.match(text):
        match = _NUMERAL.fullmatch(compact.replace(",", "."))
        if match and (divisor := float(match[3] or 1)):
            value = float(match[1] + (match[2] or "")) / divisor
            if math.isfinite(value):
                places = None if match[2] or match[3] else len(match[1].partition(".")[2])
                return TypedNumber(value, places)
    raise Unreadable(
        _(
            "“{text}” is not a number that we can read. Write one number, such as 0.125 or 1/8.",
            text=text.strip()[:MAX_LENGTH],
        )
    )


def read_answer_number(text: str, form: str = "") -> TypedNumber:
    """Read a student's number, which may end its working: `H = 0,94` or `0,940 - 0,892 ≈ 0,048`.

    The form `share` also allows `60%`, and `cut` allows a whole test, as in `idade <= 35,5`.
    """
    if form == "cut":
        text = _TEST.sub("", text) or text
    working = _WORKING.match(text)
    result = text[working.end() if working else 0 :] or text
    if not (form == "share" and result.endswith("%")):
        return read_number(result)
    percent = read_number(result.removesuffix("%") or text)
    return TypedNumber(percent.value / 100, None if percent.places is None else percent.places + 2)
