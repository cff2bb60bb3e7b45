"""The options of a code item: checks that they agree, and turns them into a `Task`."""

import builtins
import keyword
import textwrap
import unicodedata
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StrictStr,
    model_validator,
)

from exercises.kind import Model
from exercises.tables import Records
from exercises.tasks import datasets
from exercises.tasks.calls import read_call
from exercises.tasks.catalogue import CATALOGUE, READY_MADE, Entry
from exercises.tasks.generators import ATTRIBUTES
from exercises.tasks.judge import word
from exercises.tasks.own_tasks import OwnTask, load_own_task, own_task_names
from exercises.tasks.samples import Sample
from exercises.tasks.task import Comparison, Features, Task
from exercises.tasks.views import TWO_CLASS_NAMES
from exercises.validation import suggest


def _function(name: str) -> str:
    name = unicodedata.normalize("NFKC", name)  # as Python does with identifiers
    if not name.isidentifier() or keyword.iskeyword(name):
        raise ValueError("write a Python name, such as calcular_entropia")
    if name in ("math", "np", "pd") or hasattr(builtins, name):
        raise ValueError("solutions may need Python's own use of that name, so choose another")
    return name


def _dotted(name: str) -> str:
    if not all(piece.isidentifier() for piece in name.split(".")):
        raise ValueError("write it as it is imported, such as sklearn or scipy.stats.entropy")
    return name


def _distinct(labels: tuple[Any, ...]) -> tuple[Any, ...]:
    if len(set(map(word, labels))) < len(labels):
        raise ValueError("give each class its own name")
    if len({isinstance(label, str) for label in labels}) > 1:
        raise ValueError("write them all as text, or all as numbers")
    return labels


Label = StrictBool | StrictInt | StrictFloat | StrictStr
ClassNames = Annotated[
    tuple[Label, ...], Field(min_length=2, max_length=10), AfterValidator(_distinct)
]


class Options(Model):
    """What a code item may set. If it names no `task`, a built-in one is drawn."""

    tasks_folder: ClassVar[Path | None] = None

    task: str | None = None
    function: Annotated[str, AfterValidator(_function)] | None = None
    call: Annotated[str, AfterValidator(lambda text: textwrap.dedent(text).strip())] | None = None
    forbid: tuple[Annotated[str, AfterValidator(_dotted)], ...] = READY_MADE
    criterion: Literal["entropy", "gini", "error"] | None = None
    classes: Annotated[StrictInt, Field(ge=2, le=10)] | None = None
    class_names: ClassNames | None = None
    features: Features | None = None
    branches: Annotated[StrictInt, Field(ge=2, le=5)] | None = None
    max_depth: Annotated[StrictInt, Field(ge=1, le=10)] | None = None
    comparison: Comparison | None = None
    target: Annotated[str, Field(min_length=1, max_length=100)] | None = None

    @model_validator(mode="after")
    def _names_a_task(self) -> Self:
        known = [*own_task_names(self.tasks_folder), *CATALOGUE]
        if self.task is not None and self.task not in known:
            own = f" An own task goes in tasks/{self.task}.py." if self.tasks_folder else ""
            raise ValueError(f"there is no task `{self.task}`. {suggest(self.task, known)}{own}")
        if self.call is not None and self.task is None:
            raise ValueError("`call` needs a `task`, which says what the call must give")
        return self


class Data(Options):
    """One problem's data. Students can read it, so the test cases are stored with the item."""

    task: str
    section: str
    table: Records | None = None

    @model_validator(mode="before")
    @classmethod
    def _complete(cls, given: Any) -> Any:
        name = str(given.get("task"))
        is_own = name in own_task_names(cls.tasks_folder) or name not in CATALOGUE
        function = {} if given.get("call") else {"function": name}
        return {"section": "" if is_own else CATALOGUE[name].section, **function} | given

    @property
    def source(self) -> Entry | OwnTask:
        """The task's definition. An empty `section` marks an instructor's own task."""
        if self.section or not self.tasks_folder:
            return CATALOGUE[self.task]
        return load_own_task(self.tasks_folder / f"{self.task}.py")

    def spec(self) -> Task:
        """The task with its call and options. Raises `ValueError` if they do not go together."""
        source = self.source
        if self.call is not None:
            _check_call(self, self.call, source.offered)
        if isinstance(source, Entry):
            return _task(self, source)
        _check_options(self, allowed=())
        return source.task(self.function, self.call)

    def dataset(self, task: Task) -> Sample | None:
        table = self.table
        return datasets.whole_table(task, table.columns, table.rows) if table else None


def unknown_name(name: str, offered: Collection[str]) -> str:
    """The error message for a name in a call that neither the case nor the student defines."""
    shown = [each for each in offered if each not in TWO_CLASS_NAMES]
    close = suggest(name, shown)
    hint = f" {close}" if close.startswith("Did") else ""
    return (
        f"`call` uses the unknown name `{name}`.{hint} The names on offer are: {', '.join(shown)}"
    )


def _check_call(data: Data, text: str, offered: tuple[str, ...]) -> None:
    try:
        call = read_call(text, offered)
    except ValueError as error:
        raise ValueError(f"`call` cannot be used: {error}") from None
    if not call.definitions:
        raise ValueError(
            "`call` calls no function or class of the student's. Its name must not be one of "
            f"Python's own, or one of the names on offer: {', '.join(offered)}"
        )
    if data.function and data.function != call.main:
        raise ValueError(f"`call` already names the function, `{call.main}`. Remove `function`")


def _task(data: Data, entry: Entry) -> Task:
    usual = entry.task(data.function, data.call)
    _check_options(data, _allowed_options(usual, has_table=bool(data.table)))
    labels = data.class_names or tuple(range(data.classes or 0))
    if data.classes and data.classes != len(labels):
        raise ValueError(f"`classes` is {data.classes}, but `class_names` has {len(labels)}")
    given: dict[str, Any] = data.model_dump(exclude_none=True)
    options = {name: given[name] for name in vars(usual).keys() & given.keys() - {"call"}}
    if data.table:
        if not usual.is_regression:
            data.table.check_classes()
        labels = () if usual.is_regression else datasets.classes_of(data.table.rows)
        options |= {"from_dataset": True, "target": data.table.columns[-1]}
        if usual.features != "numeric":
            options.setdefault("features", datasets.usual_features(usual.returns, data.table.rows))
    task = replace(usual, labels=labels or usual.labels, **options)
    _check_agreement(task, usual)
    return task


def _allowed_options(task: Task, *, has_table: bool) -> list[str]:
    applies = {
        "criterion": not task.is_regression,
        "classes": not (task.is_regression or has_table),
        "class_names": not (task.is_regression or has_table),
        "features": True,
        "branches": task.returns not in ("impurity", "threshold", "split") and not has_table,
        "max_depth": task.grows_a_tree,
        "comparison": task.returns in ("threshold", "split"),
        "target": not has_table,
        "table": True,
    }
    return [name for name, allowed in applies.items() if allowed]


def _check_options(data: Data, allowed: Collection[str]) -> None:
    given = data.model_dump(
        exclude_none=True, exclude={"task", "function", "call", "forbid", "section"}
    )
    if odd := [name for name in given if name not in allowed]:
        name = "dataset" if odd[0] == "table" else odd[0]
        beside = " with a dataset" if data.table and allowed else ""
        raise ValueError(f"`{name}` does not apply to the task `{data.task}`{beside}. Remove it")


def _check_agreement(task: Task, usual: Task) -> None:
    """Refuse options that contradict each other, or the call."""
    cuts = task.uses("threshold") or task.returns in ("threshold", "split")
    if cuts and task.features == "categorical":
        raise ValueError('a cut needs numbers. Remove `features`, or set it to "numeric"')
    if task.returns == "tree" and task.features == "numeric":
        raise ValueError('`build_tree` splits by category. For numbers, use the task "predict"')
    if task.features != "categorical" and task.branches not in (None, 2):
        raise ValueError(f"with {task.features} features a split has 2 children. Remove `branches`")
    if usual.labels and len(task.labels) != 2:
        raise ValueError("the call has room for two classes only. Write a `call` with `counts`")
    if task.from_dataset and not task.is_regression and not 2 <= len(task.labels) <= 20:
        raise ValueError(
            f"the dataset's target `{task.target}` needs 2 to 20 classes. Name another"
        )
    if task.target in list(ATTRIBUTES) and not task.from_dataset:
        raise ValueError("the attributes are called a, b, c and so on. Choose another `target`")
