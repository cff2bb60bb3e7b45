"""Parts as JSON. Kept apart from `problem`, so that workers avoid its slow imports."""

from functools import cache
from typing import TYPE_CHECKING, Annotated, Any

from exercises.parts import Choice, Code, Number, Order, Part, Threshold, Tree, Written
from exercises.tasks.catalogue import TASKS

if TYPE_CHECKING:
    from pydantic import TypeAdapter


def dump_parts(parts: tuple[Part, ...]) -> str:
    """Parts as the JSON that is stored and sent to workers."""
    return _parts().dump_json(parts).decode()


def load_parts(stored: str) -> tuple[Part, ...]:
    return _parts().validate_json(stored)


def _with_spec(code: Any) -> Any:
    """Version 0.1 stored only the name of a code task, which stood for its default call."""
    if not isinstance(code, dict) or "spec" in code:
        return code
    today = TASKS[code["task"]].part(code["id"])
    return {"spec": today.spec, "example": today.example, "summary": today.summary} | code


@cache
def _parts() -> "TypeAdapter[tuple[Part, ...]]":
    from pydantic import BeforeValidator, Field, TypeAdapter  # slow to import

    stored = Annotated[
        Number
        | Choice
        | Order
        | Threshold
        | Tree
        | Written
        | Annotated[Code, BeforeValidator(_with_spec)],
        Field(discriminator="type"),
    ]
    return TypeAdapter(tuple[stored, ...])
