"""Works out typed arithmetic: + − × ÷, whole powers and brackets. Nothing typed is ever run."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from grader.marking.numerals import DECIMAL, MAX_NUMERAL

MAX_TOKENS = 150
MAX_POWER = 20

_TOKEN = re.compile(rf"(?P<number>{DECIMAL}(?:e[+-]?[0-9]+)?)(?P<percent> ?%)?|\S")
_OPERATORS = {sign: sign for sign in "+-*/()"} | {"^": "**"}
_OPERATIONS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}


@dataclass(frozen=True)
class Estimate:
    """A value, and how far the rounding of the numbers in it may have moved it."""

    value: float
    slack: float = 0.0


def work_out(text: str) -> Estimate | None:
    """The value of a text in `standard_signs`, or None if it is no arithmetic or has no value."""
    # Each number becomes a name, so that Python's own literals, such as 1_0 or 0x1, mean nothing.
    source, numbers = [], {"percent": Estimate(0.01)}
    for place, token in enumerate(_TOKEN.finditer(text)):
        digits = token["number"]
        if place == MAX_TOKENS:
            return None
        if digits and len(digits) <= MAX_NUMERAL:
            numbers[f"n{place}"] = _number(digits.replace(",", "."))
            source.append(f"n{place}(percent)" if token["percent"] else f"n{place}")
        elif token[0] in _OPERATORS:
            source.append(_OPERATORS[token[0]])
        else:
            return None
    try:
        result = _evaluate(ast.parse(" ".join(source), mode="eval").body, numbers)
    except (SyntaxError, ValueError, ArithmeticError):
        return None
    return Estimate(round(result.value, 12), result.slack)  # so that 0,3 - 0,1 is 0,2


def _number(digits: str) -> Estimate:
    """A number with two decimals or more may have been rounded. One such as 0,6 is exact."""
    places = 0 if "e" in digits else len(digits.partition(".")[2])
    return Estimate(float(digits), 0.5 * 10.0**-places if places > 1 else 0.0)


def _evaluate(node: ast.expr, numbers: Mapping[str, Estimate]) -> Estimate:
    match node:
        case ast.Name(id=name) if math.isfinite(numbers[name].value):
            return numbers[name]
        case ast.UnaryOp(op=sign, operand=operand):
            inner = _evaluate(operand, numbers)
            return Estimate(-inner.value, inner.slack) if isinstance(sign, ast.USub) else inner
        case ast.Call(func=left, args=[right], keywords=[]):  # a product with no sign: 2(0,6)
            return _apply(ast.Mult, _evaluate(left, numbers), _evaluate(right, numbers))
        case (
            ast.BinOp(op=ast.Div() | ast.Pow(), right=ast.Call() | ast.UnaryOp(operand=ast.Call()))
            | ast.BinOp(op=ast.Pow(), left=ast.Call())
        ):
            raise ValueError("people disagree on what 1/2(3) means")
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATIONS:
            return _apply(type(sign), _evaluate(left, numbers), _evaluate(right, numbers))
    raise ValueError("not arithmetic")


def _apply(sign: type[ast.operator], a: Estimate, b: Estimate) -> Estimate:
    if sign is ast.Pow and not (b.value.is_integer() and abs(b.value) <= MAX_POWER):
        raise ValueError("only small whole powers")
    operation = _OPERATIONS[sign]
    value = operation(a.value, b.value)
    if not math.isfinite(value):
        raise OverflowError
    moved = operation(a.value + a.slack, b.value), operation(a.value, b.value + b.slack)
    return Estimate(value, sum(abs(other - value) for other in moved))
