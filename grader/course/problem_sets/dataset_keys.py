"""The keys of an item that has a `dataset`: how to read the file, and what students get of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from exercises.kind import Kind, Model
from exercises.refusal import Refusal
from exercises.validation import validate


class DatasetKeys(Model):
    dataset: str
    target: str | None = None
    description: Annotated[str, Field(max_length=5_000)] = ""
    sample: Annotated[int, Field(ge=4, le=60, strict=True)] | None = None


@dataclass(frozen=True)
class Given:
    """What an item's keys give its kind."""

    options: dict[str, Any]
    data: Mapping[str, Any] | None
    sample: int | None = None


def apply_dataset(
    kind: Kind[Any, Any],
    keys: Mapping[str, Any],
    data: Mapping[str, Any] | None,
    folder: Path,
    where: str,
) -> Given:
    """Take the dataset's keys out of an item's, and add its table to the item's `data`.

    A key that is also an option of the kind stays the kind's, except `target` beside a dataset.
    """
    names = DatasetKeys.model_fields.keys() - kind.options.model_fields.keys()
    if "dataset" in keys:
        names |= {"dataset", "target"}
    ours = {name: value for name, value in keys.items() if name in names}
    options = {name: value for name, value in keys.items() if name not in names}
    if not ours:
        return Given(options, data)
    if "dataset" not in ours:
        raise Refusal(
            f"{where}: `{next(iter(ours))}` goes with a `dataset`. Add one, or remove it."
        )
    given = validate(DatasetKeys, ours, where)
    if "table" not in kind.data.model_fields:
        raise Refusal(f"{where}: `{kind.name}` takes no `dataset`. Pin it with `data` instead.")
    if "table" in (data or {}):
        raise Refusal(f"{where}: `dataset` and `data` both give a table. Keep one.")
    if given.sample and kind.name == "code":
        raise Refusal(f"{where}: a code item draws its cases from every row. Remove `sample`.")
    return Given(options, {**(data or {}), "table": _table(given, folder, where)}, given.sample)


def _table(keys: DatasetKeys, folder: Path, where: str) -> dict[str, Any]:
    from grader.datasets import read_dataset  # few sets need the spreadsheet readers

    if not (path := folder / keys.dataset).is_file():
        raise Refusal(f"{where}: there is no dataset {path}. Put the file beside the set.")
    table = read_dataset(path, keys.target)
    described = {"description": keys.description.strip()} if keys.description.strip() else {}
    return {"columns": table.columns, "rows": table.rows, **described}
