"""Reads a number with all that people write around it. One grammar covers every spelling:

    answer  =  { side relation } result
    side    =  a label | working that we cannot check | value
    result  =  value [ "(" words | value ")" | "or" value ]
    value   =  numeral | arithmetic

All the values of an answer must agree, and the result is what is read.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from exercises.parts import TOLERANCE
from exercises.text import Text
from grader.marking.arithmetic import work_out
from grader.marking.marks import Unreadable
from grader.marking.numerals import TypedNumber, match_numeral, not_a_number, standard_signs
from grader.translation import translator

_ = translator("numbers")

MAX_LENGTH = 500

_LETTER = r"[^\W\d_]"
_RELATION = (
    r"[=-]+>|(?<![<>!])=|[≈≅≃~→⇒⟹:\uf0e0]"
    r"|(?<!não) (?:é(?: de| igual a)?|vale|is(?: equal to)?|equals) "
    r"|^(?:[a-z]\)|r\.?|resp(?:osta|\.)?|ans(?:wer|\.)?) "
)
_PLAIN = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?")
_BRACKETS = re.compile(r"\([^()]*\)")
# Words and marks that say nothing about a value, and the way in which Python prints one.
_ROUGHLY = r"(?:ap?prox(?:imadamente|imately|\.)?|about|cerca de)"
_PADDING = re.compile(
    rf"^[\"'“`$ ]*(?:{_ROUGHLY} ?)?|(?:bits?|err(?:or|o)s?|{_ROUGHLY})?[\"'”`$.,;… ]{{0,8}}$"
)
_PYTHON = re.compile(
    r"\b(?:(?:np|numpy)\.)?(?:(?:float|int)[0-9]*|array|tensor|decimal)"
    r"\(\(?'?([0-9.e+-]+)'?\)?\)"
)
# Words in brackets are passed over, unless they would change the number: 48 (por cento).
_WORDS = re.compile(rf"(?!.*\b(?:(?:per)?cent|mil|thous|neg|minus|menos)){_LETTER}[^\d%]*")
# A remark's digits may be a second answer, unless they tell how the value was worked out.
_METHOD = re.compile(r"\b(?:base |log ?)2\b(?![.,][0-9])|\b[0-9] (?=casas|decima|d\.?p\b)")
_LOGARITHM = re.compile(rf"(?<!{_LETTER})(?:log|ln|lg)(?!{_LETTER}(?<!₂))[_0-9₂]*")
# A number and then something new, as in "0,9 child1 = 0,8", is an answer of its own.
_AN_ANSWER = re.compile(rf"(?:^(?:(?!{_LETTER}).)*[0-9]|[0-9][.,][0-9]+)(?:[,;]? |;)\w")
_THOUSANDS = re.compile(r"(?<![0-9.,])[1-9][0-9]{0,2}[.,][0-9]{3}(?![0-9.,e])")
# These would work out to something, but seldom to what was meant.
_TWO_MEANINGS = re.compile(
    r"^\([1-9][0-9]*,[0-9]{1,2}\)$"  # a pair of counts, or a decimal
    r"|\* ?10-[0-9]"  # a power of ten that lost its ^
    r"|[0-9]\.10 ?\^ ?\(?-"  # 4 times a power of ten, or a power of 4.10
    r"|\+-"  # a margin of error
    r"|[0-9)] \("  # a remark, a product or a mixed fraction
)


@dataclass(frozen=True)
class _Value:
    number: TypedNumber
    slack: float
    """How far another value may be from it, and still be the same but for rounding."""
    is_arithmetic: bool = False


def read_number(text: str) -> TypedNumber:
    """Read `0,048`, `.048`, `12/25` or `4.8e-2`. One comma or point is always the decimal mark."""
    if len(text) <= MAX_LENGTH:
        bare = _PADDING.sub("", standard_signs(text).lstrip("=≈~")).strip()
        if number := match_numeral(bare):
            return number
    raise not_a_number(text)


def read_answer_number(text: str, form: str = "") -> TypedNumber:
    """Read a student's answer, such as `H(3/5, 2/5) ≈ 0,971 bits` or `1 - (0,6² + 0,4²)`.

    `form` holds any of these words. `share` allows `60%`, and `cut` allows `idade <= 35,5`.
    `large` is for values that run to thousands, where `1,500` could mean two things. `result`
    refuses arithmetic that is not followed by its result.
    """
    if len(text) > MAX_LENGTH:
        raise Unreadable(_("A number may have at most {limit} characters.", limit=MAX_LENGTH))
    forms = form.split()
    if "large" not in forms and _PLAIN.fullmatch(text) and (number := match_numeral(text)):
        return number  # a fast path, which nearly every answer takes
    *sides, last = _sides(_PYTHON.sub(r"\1", standard_signs(text)), is_cut="cut" in forms)
    results = []
    for written in _without_remark(last):
        if "large" in forms and (grouped := _THOUSANDS.search(written)):
            raise Unreadable(_thousands_or_decimals(grouped[0]))
        if not (value := _value(written, forms)):
            raise _why_unreadable(written, text)
        results.append(value)
    working = [value for side in sides if (value := _working(side, forms, text))]
    for a, b in pairwise([*working, *results]):
        _check_agreement(a, b)
    if "result" in forms and not (results := [v for v in results if not v.is_arithmetic]):
        raise Unreadable(_("This item asks you to do the arithmetic. Write its result."))
    return min(results, key=lambda value: value.slack).number


def _masked(text: str) -> str:
    """A text of the same length, with # for each character in brackets and for the brackets."""
    while (masked := _BRACKETS.sub(lambda match: "#" * len(match[0]), text)) != text:
        text = masked
    return text


def _sides(text: str, *, is_cut: bool) -> list[str]:
    """The pieces between relations. One in brackets, as in `H(S | a = 1)`, divides nothing."""
    relations = re.finditer(f"<=|≤|{_RELATION}" if is_cut else _RELATION, _masked(text))
    edges = [0, *(edge for match in relations for edge in match.span()), len(text)]
    pieces = (text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return [_PADDING.sub("", piece).strip() for piece in pieces]


def _without_remark(result: str) -> list[str]:
    """A result's value, and the value that restates it, as in `0,375 (3/8)`, if there is one."""
    if len(both := re.split(" (?:ou|or) ", result)) == 2 and "(" not in result:
        return [_PADDING.sub("", value).strip() for value in both]
    start = len(_masked(result).rstrip("#"))
    before, remark = result[:start], result[start + 1 : -1].strip()
    value = _PADDING.sub("", before).strip()
    if not (result.endswith(")") and value and value[-1] in "0123456789)%"):
        return [result]
    if _WORDS.fullmatch(_METHOD.sub("n", remark)):
        return [value]
    is_apart = before != value or match_numeral(value)
    if is_apart and remark != value and ")" not in _masked(remark):
        return [value, _PADDING.sub("", remark.lstrip("=≈≅~")).strip()]
    return [result]


def _value(text: str, forms: list[str]) -> _Value | None:
    if "%" in text and "share" not in forms:
        return None
    bare = text[1:-1].strip() if text.startswith("(") and text.endswith(")") else text
    if _TWO_MEANINGS.search(text) or (bare != text and ", " in bare):
        return None
    if number := match_numeral(bare.removesuffix("%").strip()):
        value, places = number.value, number.places
        if bare.endswith("%"):
            value, places = value / 100, None if places is None else places + 2
        return _Value(TypedNumber(value, places), 10.0**-places if places else 0.0)
    if result := work_out(text):
        return _Value(TypedNumber(result.value, None), result.slack, is_arithmetic=True)
    return None


def _working(side: str, forms: list[str], text: str) -> _Value | None:
    """The value of a side before the result, or None for a label or working with no value."""
    if value := _value(side, forms):
        return value
    outside = _masked(_LOGARITHM.sub("*", side))
    if re.search("[<>≤≥≠!]", outside):
        raise _why_unreadable(side, text)
    if _AN_ANSWER.search(outside):
        raise Unreadable(_more_than_one())
    return None


def _check_agreement(a: _Value, b: _Value) -> None:
    gap = round(abs(a.number.value - b.number.value), 12)
    if gap > TOLERANCE and gap >= round(max(a.slack, b.slack), 12):
        raise Unreadable(
            _(
                "This gives two values that differ, {first} and {second}. Check your working, or "
                "write only your result. For a product, use ×.",
                first=a.number.echo,
                second=b.number.echo,
            )
        )


def _why_unreadable(piece: str, text: str) -> Unreadable:
    """The error for a piece of an answer that has no value, with its cause if we can tell it."""
    causes = [
        (
            _LOGARITHM.pattern,
            _("We do not work out logarithms: that is the exercise. Write the result."),
        ),
        (
            rf"{_LETTER}\w*\(|√",
            _("We do not work out functions, such as H(3, 2). Write the result."),
        ),
        ("[<>≤≥≠]|!=", _("This is a comparison. Write one number.")),
        (r"±|\+/?-", _("Write one number, with no margin of error.")),
        (
            r"[0-9][.,][0-9]+[.,][0-9]",
            _("A number has one decimal mark at most. Do not separate thousands."),
        ),
        (r"\* ?10-[0-9]|\.10 ?\^ ?\(?-", _("Write a power of ten with ^, as in 1.5×10^-2.")),
        (r"^\([0-9]+, ?[0-9]+\)$|[0-9](?:[,;]? (?:(?:ou|or|e|and) )?|;)[0-9]", _more_than_one()),
        (
            r"[0-9)] ?\(|\(.*\) ?[0-9]",
            _("Write an operation, such as ×, between a number and a bracket."),
        ),
        (r"/ ?0(?![0-9.,])", _("This divides by zero.")),
        (r"^[0-9., ]+%$", _("This quantity is not a share, so write it without %.")),
    ]
    found = (Unreadable(cause) for pattern, cause in causes if re.search(pattern, piece))
    return next(found, not_a_number(text))


def _more_than_one() -> Text:
    return _("This looks like more than one number. Write only one, with no space in it.")


def _thousands_or_decimals(number: str) -> Text:
    return _(
        "{number} could be in thousands or have decimals. Write {whole} or {number}0.",
        number=number,
        whole=re.sub("[.,]", "", number),
    )
