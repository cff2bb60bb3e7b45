"""Imports an instructor's kind, so that whatever its code raises names the file and the line."""

import importlib.util
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.random import Generator

from exercises.kind import Kind, Model
from exercises.parts import Part
from exercises.refusal import Refusal


def import_kind(path: Path) -> Kind[Any, Any]:
    """The `KIND` of a Python file."""
    spec = importlib.util.spec_from_file_location(f"course_kind_{path.stem}", path)
    assert spec
    assert spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    with _blaming(path):
        spec.loader.exec_module(module)
    kind = getattr(module, "KIND", None)
    if not isinstance(kind, Kind):
        raise Refusal(f"{path} defines no kind. End it with `KIND = Kind(...)`.")
    for name, option in kind.options.model_fields.items():
        if option.is_required():
            raise Refusal(f"{path}: the option `{name}` needs a default. Give it one.")
    return _guarded(kind, path)


def _guarded(kind: Kind[Any, Any], path: Path) -> Kind[Any, Any]:
    def draw(rng: Generator, options: Model) -> Model | None:
        with _blaming(path):
            data = kind.draw(rng, options)
        if data is not None and not isinstance(data, kind.data):
            raise Refusal(f"{path}: `draw` must return a `{kind.data.__name__}`, or None.")
        return data

    def solve(data: Model) -> Sequence[Part]:
        with _blaming(path):
            parts = kind.solve(data)
        if not (isinstance(parts, Sequence) and parts and all(isinstance(p, Part) for p in parts)):
            raise Refusal(f"{path}: `solve` must return a list of parts, such as `[Number(...)]`.")
        if len({part.id for part in parts}) < len(parts):
            raise Refusal(f"{path}: two parts have the same id. Give each its own.")
        return parts

    return replace(kind, draw=draw, solve=solve)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The instructor's own code may raise anything.
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {f.lineno}" for f in frames if Path(f.filename) == path.absolute()]
        raise Refusal(f"{path}{''.join(lines[-1:])}: {type(error).__name__}: {error}") from error
