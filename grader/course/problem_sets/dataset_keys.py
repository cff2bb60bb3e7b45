"""The keys of an item that has a `dataset`: how to read the file, and what students get of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, StrictBool

from exercises.kind import Kind, Model
from exercises.refusal import Refusal
from exercises.validation import validate

Columns = Annotated[tuple[str, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class UnreadableDataset(Refusal):
    """A dataset's file is refused. An item that has been issued can do without it."""


class DatasetKeys(Model):
    dataset: str
    target: str | None = None
    ignore: Columns = ()
    categorical: Columns = ()
    no_header: StrictBool | None = None
    names: Columns = ()
    drop_missing: StrictBool = False
    description: Annotated[str, Field(max_length=5_000)] = ""
    sample: Annotated[int, Field(ge=4, le=60, strict=True)] | None = None


@dataclass(frozen=True)
class Given:
    """What an item's keys give its kind."""

    options: dict[str, Any]
    data: Mapping[str, Any] | None
    sample: int | None = None
    notices: tuple[str, ...] = ()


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
    as_named = {name.replace("_", "-"): name for name in names}  # as `solve` spells them
    ours = {as_named.get(k, k): value for k, value in keys.items() if k in names or k in as_named}
    options = {k: value for k, value in keys.items() if k not in names and k not in as_named}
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
    table, notices = _read(given, kind.name, folder, where)
    return Given(options, {**(data or {}), "table": table}, given.sample, notices)


def _read(
    keys: DatasetKeys, kind: str, folder: Path, where: str
) -> tuple[dict[str, Any], tuple[str, ...]]:
    """The table as a kind's data holds it, and what the instructor should know of it."""
    # Imported here, since few sets need the spreadsheet readers.
    from grader.datasets.advice import coded_columns, id_columns
    from grader.datasets.choices import Choices
    from grader.datasets.reading import read_dataset

    if not (path := folder / keys.dataset).is_file():
        raise Refusal(f"{where}: there is no dataset {path}. Put the file beside the set.")
    choices = Choices(
        keys.ignore,
        keys.categorical,
        keys.no_header,
        keys.names,
        keys.drop_missing,
        in_set_file=True,
    )
    try:
        table = read_dataset(path, keys.target, choices)
    except Refusal as refusal:
        raise UnreadableDataset(f"{where}: {refusal}") from refusal
    notices = [*table.notices]
    if kind != "many-values":  # which is about an id, and cuts no column
        notices += [*coded_columns(table, choices), *id_columns(table, choices)]
    described = {"description": keys.description.strip()} if keys.description.strip() else {}
    held = {"columns": table.columns, "rows": table.rows, **described}
    return held, tuple(f"{where}: {notice.en}" for notice in notices)
