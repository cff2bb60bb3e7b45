"""Imports an instructor's own kind, and checks what its `draw` and `solve` return."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.random import Generator

from exercises.kind import Kind, Model
from exercises.own_code import blaming, import_file
from exercises.parts import Part
from exercises.refusal import Refusal


def import_kind(path: Path) -> Kind[Any, Any]:
    kind = getattr(import_file(path), "KIND", None)
    if not isinstance(kind, Kind):
        raise Refusal(f"{path} defines no kind. End it with `KIND = Kind(...)`.")
    for name, option in kind.options.model_fields.items():
        if option.is_required():
            raise Refusal(f"{path}: the option `{name}` needs a default. Give it one.")
    return _guarded(kind, path)


def _guarded(kind: Kind[Any, Any], path: Path) -> Kind[Any, Any]:
    def draw(rng: Generator, options: Model) -> Model | None:
        with blaming(path):
            data = kind.draw(rng, options)
        if data is not None and not isinstance(data, kind.data):
            raise Refusal(f"{path}: `draw` must return a `{kind.data.__name__}`, or None.")
        return data

    def solve(data: Model) -> Sequence[Part]:
        with blaming(path):
            parts = kind.solve(data)
        if not (isinstance(parts, Sequence) and parts and all(isinstance(p, Part) for p in parts)):
            raise Refusal(f"{path}: `solve` must return a list of parts, such as `[Number(...)]`.")
        if len({part.id for part in parts}) < len(parts):
            raise Refusal(f"{path}: two parts have the same id. Give each its own.")
        return parts

    blamed = blaming(path)  # as a decorator, it makes a new context for each call
    return replace(
        kind,
        draw=draw,
        solve=solve,
        screen=blamed(kind.screen),
        shape=blamed(kind.shape),
        work=blamed(kind.work) if kind.work else None,
    )
