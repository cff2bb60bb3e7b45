"""Reads one number with nothing around it: a decimal, a fraction or scientific notation."""

import math
import re
import unicodedata
from dataclasses import dataclass

from exercises.text import Text, decimal, plain
from grader.marking.marks import Unreadable
from grader.translation import translator

_ = translator("numbers")

MAX_NUMERAL = 60
DECIMAL = r"(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)"
# Phones put a space after a comma, and calculators group the decimals in threes.
_SPACED = r"[+-]? ?(?:(?:[0-9]+ ?)?[.,] ?(?:[0-9]+|[0-9]{3}(?: [0-9]{3})+)|[0-9]+[.,]?)"
_POWER_OF_TEN = r"(?:e| e(?= ?[+-])| ?\* ?10 ?\^) ?(\()?(?P<power>[+-]? ?[0-9]+)(?(2)\))"
_NUMERAL = re.compile(rf"({_SPACED})(?:{_POWER_OF_TEN}| ?/ ?(?P<divisor>[+-]?{DECIMAL}))?")

_SIGNS: dict[int, str] = {
    **{code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},  # full-width characters
    **dict.fromkeys(map(ord, "−–—‐‑"), "-"),
    **dict.fromkeys(map(ord, "⁄∕÷"), "/"),
    **dict.fromkeys(map(ord, "×·⋅∙∗"), "*"),
    **dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"), ""),
    **dict(zip(map(ord, "[]{}ᴇ"), "()()e", strict=True)),
}
_RAISED = re.compile("[⁺⁻]?[⁰¹²³⁴-⁹]+")
_SMALL_FRACTION = re.compile("[¼-¾⅐-⅞]")
_LETTER_X = re.compile(r"(?<=[0-9)%]) ?x(?= ?[0-9(.,])")
# In Brazil a point also multiplies: 4,8.10^-2. It is no decimal mark after one, or after a space.
_POINT_FOR_TIMES = re.compile(r"(,[0-9]+|[0-9] ) ?\. ?(?=10 ?\^)")


@dataclass(frozen=True)
class TypedNumber:
    """A typed number, and its decimal places if it was written as a plain decimal."""

    value: float
    places: int | None

    @property
    def echo(self) -> Text:
        """The value that was read, to as many places as were typed."""
        return plain(self.value) if self.places is None else decimal(self.value, self.places)


def standard_signs(text: str) -> str:
    """A text in lower case with one sign for each operation: `4,8×10⁻²` is `4,8*10^(-2)`."""

    def spelled(match: re.Match[str]) -> str:
        return unicodedata.normalize("NFKC", match[0]).translate(_SIGNS)

    text = " ".join(text.translate(_SIGNS).lower().split()).replace("**", "^")
    text = _RAISED.sub(lambda match: f"^({spelled(match)})", text)
    # The space keeps 1½ from being read as a product.
    text = _SMALL_FRACTION.sub(lambda match: f" ({spelled(match)})", text)
    return _LETTER_X.sub("*", _POINT_FOR_TIMES.sub(r"\1*", text)).strip()


def match_numeral(text: str) -> TypedNumber | None:
    """The number that a text in `standard_signs` is, if it is one and is finite."""
    match = _NUMERAL.fullmatch(text) if len(text) <= MAX_NUMERAL else None
    if not match:
        return None
    digits, power, divisor = (
        (piece or "").replace(" ", "").replace(",", ".")
        for piece in match.group(1, "power", "divisor")
    )
    if float(divisor or 1) == 0:
        return None
    value = float(f"{digits}e{power or 0}") / float(divisor or 1)
    places = None if power or divisor else len(digits.partition(".")[2])
    return TypedNumber(value, places) if math.isfinite(value) else None


def not_a_number(text: str) -> Unreadable:
    return Unreadable(
        _(
            "“{text}” is not a number that we can read. Write one number, such as 0.125 or 1/8.",
            text=text.strip()[:MAX_NUMERAL],
        )
    )
