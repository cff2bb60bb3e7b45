"""Parts as JSON. A worker needs this, and none of the slow imports that drawing a problem does."""

from functools import cache
from typing import Annotated

from pydantic import Field, TypeAdapter

from exercises.parts import Part


def dump_parts(parts: tuple[Part, ...]) -> str:
    """Parts as the JSON that is stored and sent to workers."""
    return _parts().dump_json(parts).decode()


def load_parts(stored: str) -> tuple[Part, ...]:
    """The reverse of `dump_parts`."""
    return _parts().validate_json(stored)


@cache
def _parts() -> TypeAdapter[tuple[Part, ...]]:
    return TypeAdapter(tuple[Annotated[Part, Field(discriminator="type")], ...])
