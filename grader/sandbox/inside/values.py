"""Arguments on their way in, and returned values on their way out as JSON."""

import math
import numbers
import sys
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from grader.sandbox.limits import MAX_NESTING, MAX_VALUE_SIZE


class _NotPlain(Exception):
    """Holds the name of the type that could not be sent, and whether its size was the reason."""


def as_arrays(argument: Any) -> Any:
    """A list as an array, a ragged one as a list of arrays, and a list of dicts as it is."""
    if not isinstance(argument, list) or any(isinstance(item, dict) for item in argument):
        return argument
    numpy = sys.modules["numpy"]
    try:
        array = numpy.array(argument)
    except ValueError:
        return [as_arrays(item) for item in argument]
    if array.dtype.kind == "U" and array.tolist() != argument:  # it made words of the numbers
        return numpy.array(argument, dtype=object)
    return array


def encode(value: object) -> object:
    """A returned value as JSON. A dict goes as pairs, so that its keys keep their types."""
    if type(value) is float:
        return value
    try:
        return _Encoder(type(value).__name__).plain(value, MAX_NESTING)
    except _NotPlain as refusal:
        return {"unsupported": refusal.args}


class _Encoder:
    def __init__(self, type_name: str) -> None:
        self._type_name = type_name
        self._room = MAX_VALUE_SIZE

    def plain(self, value: Any, depth: int) -> object:
        self._room -= 1 + (len(value) if isinstance(value, str) else 0)
        if self._room < 0 or depth < 0:
            raise _NotPlain(self._type_name, True)
        if value is None or isinstance(value, bool | str):
            return value
        if isinstance(value, numbers.Real | Decimal):
            return _number(value)
        if isinstance(value, list | tuple):
            return [self.plain(item, depth - 1) for item in value]
        if isinstance(value, Mapping):
            return {"pairs": [self._pair(key, item, depth - 1) for key, item in value.items()]}
        if type(value).__module__.partition(".")[0] in ("numpy", "pandas"):
            return self._array(value, depth)
        raise _NotPlain(type(value).__name__, False)

    def _pair(self, key: object, item: object, depth: int) -> list[object]:
        return [self.plain(key, depth), self.plain(item, depth)]

    def _array(self, value: Any, depth: int) -> object:
        if not hasattr(value, "tolist"):
            raise _NotPlain(type(value).__name__, False)
        if value.size > self._room:
            raise _NotPlain(self._type_name, True)
        return self.plain(value.item() if value.size == 1 else value.tolist(), depth)


def _number(value: Any) -> float:
    try:
        number = float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf
    return int(value) if isinstance(value, numbers.Integral) else number
