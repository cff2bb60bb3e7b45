"""Arguments and results as plain data, so that they can be stored and can cross into a sandbox.

A notebook's self-check carries a copy of this module, so it may need only the standard library.
numpy and pandas are imported where a value calls for them.
"""

import importlib
import math
import numbers
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

TAG = "$"
"""The key under which a packed value names its type, if JSON has no such type."""
MAX_SIZE = 20_000
"""Items and characters in one result."""
MAX_NESTING = 50


class NotPlain(Exception):
    """A value cannot be made plain. The arguments are its type, and whether it is too large."""


def pack(value: Any) -> Any:
    """An argument as JSON values, from which `unpack` makes an equal one of the same type."""
    kind = type(value).__name__
    if value is None or type(value) in (bool, int, float, str):
        return value
    if isinstance(value, list):
        return [pack(item) for item in value]
    if isinstance(value, tuple):
        return {TAG: "tuple", "data": pack(list(value))}
    if isinstance(value, set):
        return {TAG: "set", "data": pack(sorted(value, key=repr))}
    if isinstance(value, dict):
        if all(type(key) is str and key != TAG for key in value):
            return {key: pack(item) for key, item in value.items()}
        return {TAG: "dict", "data": [[pack(key), pack(item)] for key, item in value.items()]}
    if not _is_array(value):
        raise NotPlain(kind, False)
    return _pack_array(value, kind)


def _pack_array(value: Any, kind: str) -> Any:
    if kind == "DataFrame":
        columns = [
            _column(value.iloc[:, place]) | {TAG: "series"} for place in range(value.shape[1])
        ]
        index, names = pack(value.index.tolist()), pack(value.columns.tolist())
        return {TAG: "frame", "columns": names, "index": index, "data": columns}
    if kind == "Series":
        labels = {"index": pack(value.index.tolist()), "name": pack(value.name)}
        return _column(value) | labels | {TAG: "series"}
    if kind == "ndarray":
        return _column(value) | {"shape": list(value.shape)}
    if not hasattr(value, "item"):
        raise NotPlain(kind, False)
    return pack(value.item())


def _column(values: Any) -> dict[str, Any]:
    is_text = values.dtype.kind in "OUST" and values.dtype.name != "category"
    dtype = ("str" if values.dtype.kind == "U" else "object") if is_text else str(values.dtype)
    return {TAG: "array", "data": pack(values.tolist()), "dtype": dtype}


def unpack(packed: Any) -> Any:
    """The reverse of `pack`, as a fresh copy. A tagged value needs only `TAG` and `data`."""
    if isinstance(packed, list):
        return [unpack(item) if isinstance(item, list | dict) else item for item in packed]
    if not isinstance(packed, dict):
        return packed
    if TAG not in packed:
        return {key: unpack(item) for key, item in packed.items()}
    kind, data = packed[TAG], unpack(packed["data"])
    if kind in ("tuple", "set", "dict"):
        return {"tuple": tuple, "set": set, "dict": dict}[kind](data)
    if kind == "array":
        array = importlib.import_module("numpy").array(data, dtype=packed.get("dtype"))
        return array.reshape(packed["shape"]) if "shape" in packed else array
    pandas, index = importlib.import_module("pandas"), unpack(packed.get("index"))
    if kind == "series":
        return pandas.Series(data, index, packed.get("dtype"), unpack(packed.get("name")))
    frame = pandas.DataFrame(dict(zip(unpack(packed["columns"]), data, strict=True)))
    return frame if index is None else frame.set_axis(index)


def as_arrays(argument: Any) -> Any:
    """A list as an array, a ragged one as a list of arrays, and a list of dicts as it is."""
    if not isinstance(argument, list) or any(isinstance(item, dict) for item in argument):
        return argument
    numpy = importlib.import_module("numpy")
    try:
        array = numpy.array(argument)
    except ValueError:
        return [as_arrays(item) for item in argument]
    if array.dtype.kind == "U" and array.tolist() != argument:  # numpy turned numbers into text
        return numpy.array(argument, dtype=object)
    return array


def plain(result: object) -> Any:
    """A result as numbers, text, lists and dicts, with no method of the student's left in it.

    A Series or a DataFrame becomes a dict with `TAG`, its `index`, and its values as `data`.
    """
    room = MAX_SIZE

    def convert(value: Any, depth: int) -> Any:
        nonlocal room
        room -= 1 + (len(value) if isinstance(value, str) else 0)
        if room < 0 or depth < 0 or (_is_array(value) and getattr(value, "size", 0) > room):
            raise NotPlain(type(result).__name__, True)
        if value is None or isinstance(value, bool | str):
            return str.__str__(value) if isinstance(value, str) else value
        if isinstance(value, numbers.Real | Decimal):
            return _real(value)
        if isinstance(value, list | tuple | set):
            items = sorted(value, key=repr) if isinstance(value, set) else value
            return [convert(item, depth - 1) for item in items]
        if isinstance(value, Mapping):
            return {_key(convert(k, depth - 1)): convert(v, depth - 1) for k, v in value.items()}
        return convert(_from_array(value), depth)

    return convert(result, MAX_NESTING)


def _is_array(value: object) -> bool:
    return type(value).__module__.partition(".")[0] in ("numpy", "pandas")


def _from_array(value: Any) -> Any:
    kind = type(value).__name__
    if _is_array(value) and kind == "DataFrame":
        rows = [list(row) for row in value.itertuples(index=False, name=None)]
        labels = {"index": value.index.tolist(), "columns": value.columns.tolist()}
        return {TAG: "frame", "data": rows} | labels
    if _is_array(value) and kind == "Series":
        return {TAG: "series", "data": value.tolist(), "index": value.index.tolist()}
    if not (_is_array(value) and hasattr(value, "tolist")):
        raise NotPlain(kind, False)
    return value.item() if value.size == 1 and hasattr(value, "item") else value.tolist()


def _key(value: Any) -> Any:
    if isinstance(value, dict):
        raise NotPlain("dict", False)
    return tuple(map(_key, value)) if isinstance(value, list) else value


def _real(value: Any) -> float:
    try:
        number = float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf
    return int(value) if isinstance(value, numbers.Integral) else number
