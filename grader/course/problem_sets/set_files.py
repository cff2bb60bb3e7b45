"""Reads and checks `sets/NAME.toml`."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from exercises.kind import Model
from exercises.library import Library
from exercises.problem import Recipe, recipe
from exercises.refusal import Refusal
from exercises.text import fold
from exercises.validation import suggest, validate
from grader.course.config import read_toml
from grader.course.problem_sets.dataset_keys import DatasetKeys, apply_dataset
from grader.marking.code.presence import is_code
from grader.render.paper import Starter
from grader.sandbox.program import read_sources

MOST_MINUTES = 100_000
Attempts = Annotated[int, Field(ge=1, strict=True)]
Delivery = Literal["site", "files", "paper"]
Feedback = Literal["now", "due", "release"]


class LateStep(Model):
    """Work that is at most `hours` late earns this share of its points."""

    hours: float = Field(gt=0, le=100_000)
    credit: float = Field(ge=0, le=1)


class Times(Model):
    """The keys that a section may have its own of. Times are read later, in the course's zone."""

    due: Any = None
    opens: Any = None
    release: Any = None
    late: tuple[LateStep, ...] = ()
    minutes: float | None = Field(None, gt=0, le=MOST_MINUTES, strict=True)

    @field_validator("late")
    @classmethod
    def _in_order(cls, steps: tuple[LateStep, ...]) -> tuple[LateStep, ...]:
        ordered = tuple(sorted(steps, key=lambda step: step.hours))
        if any(a.hours == b.hours or a.credit < b.credit for a, b in pairwise(ordered)):
            raise ValueError("give each step its own hours, and a later one no more credit")
        return ordered


class SetFile(Times):
    """The top of a set file."""

    title: str = ""
    instructions: Any = None
    formulas: bool = Field(True, strict=True)
    attempts: Attempts | None = None
    keep: Literal["best", "last"] = "best"
    slips: Literal["each", "once"] = "each"
    starter: str | None = None
    delivery: Delivery = "site"
    teams: bool = Field(False, strict=True)
    feedback: Feedback = "now"
    sections: tuple[str, ...] | None = Field(None, min_length=1)
    section: dict[str, Times] = Field(default_factory=dict)
    item: tuple[dict[str, Any], ...] = ()

    @field_validator("sections", mode="before")
    @classmethod
    def _as_names(cls, names: object) -> object:
        """Take `"A"` for `["A"]`, and a number for its digits."""
        listed = names if isinstance(names, list) else [names]
        return [str(name) if isinstance(name, int) else name for name in listed]

    @field_validator("section")
    @classmethod
    def _once_each(cls, tables: dict[str, Times]) -> dict[str, Times]:
        if len(set(map(fold, tables))) < len(tables):
            raise ValueError("two tables name the same section. Keep one")
        return tables


class ItemFile(BaseModel):
    """An `[[item]]`. Any other key is an option of its kind."""

    model_config = ConfigDict(frozen=True, extra="allow", allow_inf_nan=False, defer_build=True)

    id: str
    kind: str
    points: float = Field(1, ge=0, le=1_000_000, strict=True)
    attempts: Attempts | None = None
    statement: Any = None
    arithmetic: bool = Field(True, strict=True)
    data: dict[str, Any] | None = None
    dataset: str | None = None
    target: str | None = None

    @field_validator("id")
    @classmethod
    def _fits_a_heading(cls, id: str) -> str:
        if not re.fullmatch(r"\w[\w.-]{0,39}", id):
            raise ValueError("use up to 40 letters, digits, hyphens, points or underscores")
        return id


@dataclass(frozen=True)
class ItemSpec:
    """Everything that decides which problems an item draws. It is fixed once the item is issued."""

    kind: str
    options: Mapping[str, Any]
    data: Mapping[str, Any] | None
    sample: int | None = None
    """How many rows of the table in `data` each student gets."""
    notices: tuple[str, ...] = field(default=(), compare=False)
    """What the instructor should know of its dataset before it is issued. They are not stored."""

    def dump(self) -> str:
        """The JSON to store. Keys are not sorted, since their order sets the order of the parts."""
        return json.dumps({k: v for k, v in vars(self).items() if k != "notices"}, default=str)

    def recipe(self, library: Library, where: str) -> Recipe:
        """Validate the spec against its kind, and return the recipe that draws its problems."""
        return recipe(library.kind(self.kind, where), self.options, self.data, where, self.sample)


def load_spec(stored: str) -> ItemSpec:
    return ItemSpec(**json.loads(stored))


def set_paths(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted((folder / "sets").glob("[!.]*.toml"))}


def find_set(folder: Path, name: str) -> Path:
    """The file of a set, named as `hw1` or as `sets/hw1.toml`."""
    paths, stem = set_paths(folder), Path(name).name.removesuffix(".toml")
    alike = [path for known, path in paths.items() if fold(known) == fold(stem)]
    if stem not in paths and len(alike) != 1:
        raise Refusal(f"There is no set `{name}` in {folder / 'sets'}. {suggest(stem, paths)}")
    return paths.get(stem) or alike[0]


def read_set_file(path: Path) -> tuple[SetFile, list[ItemFile]]:
    values = read_toml(path)
    if isinstance(values.get("item"), dict):
        raise Refusal(f"{path}: start each item with [[item]], in double brackets.")
    if isinstance(tables := values.get("section"), dict):
        for name, table in tables.items():
            _check_section(table, f"{path}, [section.{name}]")
    top = validate(SetFile, values, str(path))
    if not top.item:
        raise Refusal(f"{path} has no items. Add an [[item]] with an `id` and a `kind`.")
    items = [
        validate(ItemFile, entry, f"{path}, item {entry.get('id', number)}")
        for number, entry in enumerate(top.item, start=1)
    ]
    uses = Counter(fold(item.id) for item in items)
    if twin := next((item for item in items if uses[fold(item.id)] > 1), None):
        raise Refusal(f"{path}: two items have the id `{twin.id}`. Give each its own.")
    return top, items


def _check_section(table: object, where: str) -> None:
    of_the_set = SetFile.model_fields.keys() - Times.model_fields.keys()
    if not isinstance(table, dict):
        raise Refusal(f"{where}: start each section's times with a line such as [section.B].")
    if stray := sorted(table.keys() & of_the_set):
        raise Refusal(
            f"{where}: `{stray[0]}` belongs to the whole set. Move it above this table, "
            f"which takes only {', '.join(Times.model_fields)}."
        )
    validate(Times, table, where)


def read_spec(item: ItemFile, path: Path, library: Library) -> ItemSpec:
    """An item's spec, without the options that have their default values."""
    where = f"{path}, item {item.id}"
    kind = library.kind(item.kind, where)
    passed_on = {"dataset", "target", *({"statement"} & kind.options.model_fields.keys())}
    keys = item.model_dump(include=passed_on, exclude_none=True)
    given = apply_dataset(kind, keys | (item.model_extra or {}), item.data, path.parent, where)
    options = given.options
    for name in options.keys() - kind.options.model_fields.keys():
        if name in SetFile.model_fields:
            raise Refusal(
                f"{where}: `{name}` belongs to the set. Move it above the first [[item]]."
            )
        if name in kind.data.model_fields:
            raise Refusal(f"{where}: `{name}` is data. To pin it, write `data = {{ {name} = … }}`.")
        known = [*kind.options.model_fields, *(ItemFile.model_fields | DatasetKeys.model_fields)]
        raise Refusal(f"{where}: unknown key `{name}`. {suggest(name, known)}")
    checked = validate(kind.options, options, where).model_dump(mode="json", exclude_defaults=True)
    spec = load_spec(ItemSpec(kind.name, checked, given.data, given.sample).dump())
    return replace(spec, notices=given.notices)


def read_starter(path: Path, name: str) -> Starter:
    """The script or notebook that a set names as its `starter`."""
    file = path.parent / name
    if not (file.is_file() and is_code(name)):
        raise Refusal(
            f"{path}: `starter` must name a .py or .ipynb file beside the set, not {file}."
        )
    try:
        source, *_modules = sources = read_sources(file.name, content := file.read_bytes())
    except Refusal as refusal:
        raise Refusal(f"{path}, `starter`: {refusal}") from refusal
    return Starter(content, source.notebook, "\n".join(each.text for each in sources))
