"""What a file must define to be an exercise kind: one `KIND`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from numpy.random import Generator
from pydantic import BaseModel, ConfigDict

from exercises.mistakes import Mistake
from exercises.parts import Part
from exercises.text import Text

__all__ = ["Kind", "Model"]


class Model(BaseModel):
    """The base of a kind's options and of its data. An unknown key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


Options = TypeVar("Options", bound=Model)
Data = TypeVar("Data", bound=Model)


@dataclass(frozen=True)
class Kind(Generic[Options, Data]):
    """A family of problems. The platform seeds, redraws, parses, marks and stores."""

    name: str
    version: int
    """Goes up when the same data would get other parts or keys."""
    section: str
    title: Text
    options: type[Options]
    data: type[Data]
    """If an item pins its data, an option with the name of a field here fills in that field."""
    draw: Callable[[Generator, Options], Data | None]
    """Draws the data of one variant, or returns `None` to be called again."""
    solve: Callable[[Data], Sequence[Part]]
    template: Text
    """Jinja source with the blocks `statement`, `hint` and `solution`."""
    mistakes: tuple[Mistake, ...] = ()
    """The kind's own mistakes, which its parts may name as well as the built-in ones."""
    screen: Callable[[Data], bool] = lambda _data: True
    """Whether drawn data, or a sample of a dataset's rows, is clear and worth asking."""
    shape: Callable[[Data], Mapping[str, Any]] = lambda _data: {}
    """The sizes that all students of a set share. One named as an option sets that option."""
    work: Callable[[Data], int] | None = None
    """How much there is to work out by hand. Students of a set differ by a quarter at most."""


def template_beside(module_file: str) -> Text:
    """Read the templates `NAME.en.html` and `NAME.pt-BR.html` beside `NAME.py`."""
    path = Path(module_file)
    return Text(
        path.with_suffix(".en.html").read_text(encoding="utf-8"),
        path.with_suffix(".pt-BR.html").read_text(encoding="utf-8"),
    )
