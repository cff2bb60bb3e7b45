"""Reads the TOML that people write, with errors that name the file, the key and the fix."""

import tomllib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from exercises.refusal import Refusal

M = TypeVar("M", bound=BaseModel)


def parse_toml(text: str, where: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        if str(error).startswith(("Unescaped '\\'", "Invalid hex value")):
            raise Refusal(
                f"{where} is not valid TOML: {error}. Put text that has a backslash, such as a "
                "formula, in single quotes."
            ) from error
        raise Refusal(
            f"{where} is not valid TOML: {error}. Put text in straight double quotes, "
            "write decimals with a point, and give each key once."
        ) from error
    except RecursionError as error:
        raise Refusal(f"{where} nests its lists too deeply.") from error


def validate(model: type[M], values: Mapping[str, Any], where: str) -> M:
    """The values as a model, or a refusal that lists what is wrong at `where`."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        if lowered := _lowered(error, values):
            return validate(model, {**values, **lowered}, where)
        faults = (_describe(model, details) for details in error.errors()[:5])
        raise Refusal("\n".join(f"{where}: {fault}" for fault in faults)) from error


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else all of them."""
    words = list(known)
    if close := get_close_matches(word.lower(), words, n=1):
        swapped = [each for each in words if sorted(each) == sorted(word.lower())]
        return f"Did you mean `{(swapped or close)[0]}`?"
    return f"Choose from: {', '.join(words)}." if words else "There are none to choose from."


def _lowered(error: ValidationError, values: Mapping[str, Any]) -> dict[str, str]:
    """Lower-case versions of the refused choices that have capitals, such as `Gini`, to retry."""
    refused = {details["loc"] for details in error.errors() if details["type"] == "literal_error"}
    return {
        key: word.lower()
        for key, word in values.items()
        if (key,) in refused and isinstance(word, str) and word != word.lower()
    }


def _describe(model: type[BaseModel], details: ErrorDetails) -> str:
    steps = details["loc"]
    key = "".join(f"[{s + 1}]" if isinstance(s, int) else f".{s}" for s in steps).lstrip(".")
    if details["type"] == "extra_forbidden":
        fix = suggest(key, model.model_fields) if len(steps) == 1 else "Remove it."
        return f"unknown key `{key}`. {fix}"
    if details["type"] == "missing":
        return f"`{key}` is missing. Add it."
    message = details["msg"].removeprefix("Value error, ").replace(" after validation", "")
    if not message.endswith((".", "?")):
        message += "."
    if not key:
        return message
    return f"`{key}` is {details['input']!r:.60}: {message[:1].lower()}{message[1:]}"
