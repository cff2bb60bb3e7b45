"""MathML as one line of Unicode, such as −(9/14)·log₂(9/14)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from bs4 import Tag

_LOW = dict(zip("0123456789+−=ijkmnptx", "₀₁₂₃₄₅₆₇₈₉₊₋₌ᵢⱼₖₘₙₚₜₓ", strict=True))
_HIGH = dict(zip("0123456789+−ikn′", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁱᵏⁿ′", strict=True))
_ACCENTS = {"¯": "\u0304", "―": "\u0304", "‾": "\u0304", "^": "\u0302"}
_SPELLINGS = {"∑": "Σ", "⋅": "·", "-": "−"}

Role = Literal["value", "fraction", "function", "sign", "relation", "times", "open", "close", "gap"]
_SYMBOLS: dict[Role, str] = {
    "function": "log ln exp min max Σ",
    "sign": "+ − ±",
    "relation": "= ≈ ≠ < > ≤ ≥ × ÷ → ⇒",
    "times": "· /",
    "open": "( [ {",
    "close": ") ] }",
}
_ROLES = {symbol: role for role, symbols in _SYMBOLS.items() for symbol in symbols.split()}
_OPERANDS = ("value", "fraction", "close")


@dataclass(frozen=True)
class _Token:
    text: str
    role: Role = "value"


def formula_text(math: Tag) -> str:
    """A `<math>` element, or any element inside one, as text."""
    return _join(_tokens(math))


def _tokens(tag: Tag) -> Iterator[_Token]:
    children = [child for child in tag.children if isinstance(child, Tag)]
    match tag.name:
        case "mi" | "mn" | "mo" | "mtext":
            text = " ".join(tag.get_text().split())
            text = _SPELLINGS.get(text, text)
            yield _Token(text, _ROLES.get(text, "value"))
        case "mspace":
            yield _Token(" ", "gap")
        case "mfrac":
            yield _Token("/".join(map(_grouped, children)), "fraction")
        case "msqrt":
            yield _Token(f"√({_join(token for c in children for token in _tokens(c))})")
        case "mroot":
            yield _Token(f"{_raised(formula_text(children[1]))}√({formula_text(children[0])})")
        case "mtable":
            rows = (row.find_all("mtd", recursive=False) for row in children)
            yield _Token("; ".join(" ".join(map(formula_text, cells)) for cells in rows))
        case "msub" | "munder" | "msup" | "mover" | "msubsup" | "munderover":
            yield from _scripted(tag.name, children)
        case _ if not children:
            # An empty group is TeX's way to say that a formula continues an earlier one.
            yield _Token("")
        case _:
            for child in children:
                yield from _tokens(child)


def _scripted(name: str, children: list[Tag]) -> Iterator[_Token]:
    base, *scripts = children
    *before, last = _tokens(base)
    texts = ["".join(formula_text(script).split(" ")) for script in scripts]
    low = "" if name in ("msup", "mover") else _lowered(formula_text(scripts[0]))
    high = "" if name in ("msub", "munder") else _raised(texts[-1])
    stem = f"({last.text})" if last.role == "fraction" else last.text
    yield from before
    yield _Token(stem + low + high, "value" if last.role == "fraction" else last.role)


def _lowered(script: str) -> str:
    tight = script.replace(" ", "")
    # Unicode has too few small letters for words, so H with a name under it reads H(parent).
    if set(tight) <= set(_LOW) and sum(map(str.isalpha, tight)) < 2:
        return "".join(_LOW[symbol] for symbol in tight)
    return f"({script})"


def _raised(script: str) -> str:
    if set(script) <= set(_HIGH):
        return "".join(_HIGH[symbol] for symbol in script)
    return _ACCENTS.get(script, f"^({script})")


def _grouped(tag: Tag) -> str:
    """A numerator or a denominator, in brackets if a slash would otherwise take only part of it."""
    tokens = list(_tokens(tag))
    whole = len(tokens) == 1 and tokens[0].role != "fraction"
    return _join(tokens) if whole else f"({_join(tokens)})"


def _join(tokens: Iterable[_Token]) -> str:
    start = _Token("", "open")
    line, previous, gap = "", start, False
    row = list(tokens)
    for place, token in enumerate(row):
        if token.role == "gap":
            gap = True
            continue
        following = next((t for t in row[place + 1 :] if t.role != "gap"), _Token("", "close"))
        if token.role == "fraction" and _is_factor(previous, following):
            token = replace(token, text=f"({token.text})")
        binary = token.role == "relation" or (token.role == "sign" and previous.role in _OPERANDS)
        line += f" {token.text} " if binary else _glue(previous, token, gap) + token.text
        previous, gap = token, False
    return " ".join(line.split())


def _is_factor(previous: _Token, following: _Token) -> bool:
    tight = ("value", "fraction", "function", "times")
    return bool(previous.text and previous.role in tight) or following.role in (*tight, "open")


def _glue(left: _Token, right: _Token, gap: bool) -> str:
    """The separator between two tokens. An implied product gets a dot."""
    if left.role == "function":
        return "" if right.text.startswith("(") and not left.text.startswith("Σ") else " "
    if left.text in (",", ";"):
        return " "
    factors = left.text and left.role in _OPERANDS and right.text not in (",", ";", ".")
    if factors and (right.role in ("fraction", "function") or left.role == "fraction"):
        return "" if right.role in ("times", "close") else "·"
    return " " if gap and left.role != "open" else ""
