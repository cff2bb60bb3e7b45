"""Write a function, which is run on hidden cases."""

import builtins
import keyword
import unicodedata
from typing import Annotated, Any

from numpy.random import Generator
from pydantic import AfterValidator, model_validator

from exercises.kind import Kind, Model, template_beside
from exercises.parts import Code
from exercises.tasks.catalogue import READY_MADE, TASKS, Task
from exercises.tasks.starter import example
from exercises.text import Text
from exercises.validation import suggest


def _task(name: str) -> str:
    if name not in TASKS:
        raise ValueError(f"there is no such task. {suggest(name, TASKS).removesuffix('.')}")
    return name


def _function(name: str) -> str:
    name = unicodedata.normalize("NFKC", name)  # as Python does with identifiers
    if not name.isidentifier() or keyword.iskeyword(name):
        raise ValueError("write a Python name, such as calcular_entropia")
    if name == "math" or hasattr(builtins, name):
        raise ValueError("solutions may need Python's own use of that name, so choose another")
    return name


def _dotted(name: str) -> str:
    if not all(piece.isidentifier() for piece in name.split(".")):
        raise ValueError("write it as it is imported, such as sklearn or scipy.stats.entropy")
    return name


TaskName = Annotated[str, AfterValidator(_task)]
FunctionName = Annotated[str, AfterValidator(_function)]
Forbidden = tuple[Annotated[str, AfterValidator(_dotted)], ...]


class Options(Model):
    """With no task, one is drawn."""

    task: TaskName | None = None
    function: FunctionName | None = None
    forbid: Forbidden = READY_MADE


class Data(Model):
    """The cases are not here: they belong to the item, and students may read a problem's data."""

    task: TaskName
    function: FunctionName
    forbid: Forbidden = READY_MADE
    section: str

    @model_validator(mode="before")
    @classmethod
    def _complete(cls, given: Any) -> Any:
        task = TASKS.get(str(given.get("task")), TASKS["entropy"])
        return {"function": task.name, "section": task.section} | given

    @property
    def about(self) -> Task:
        """The task itself, for the templates."""
        return TASKS[self.task]

    @property
    def example(self) -> str:
        """A call and its answer."""
        return example(self.about, self.function)


def draw(rng: Generator, options: Options) -> Data:
    """The task that the options name, or any."""
    task = list(TASKS)[rng.integers(len(TASKS))]
    return Data.model_validate({"task": task} | options.model_dump(exclude_none=True))


def solve(data: Data) -> list[Code]:
    """One part, named for the function."""
    return [data.about.part(data.function, data.forbid)]


KIND = Kind(
    name="code",
    version=1,
    section="all",
    title=Text("Write a function", "Escreva uma função"),
    options=Options,
    data=Data,
    draw=draw,
    solve=solve,
    template=template_beside(__file__),
)
