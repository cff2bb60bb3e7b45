"""Loads a set: the policy in its file, its items as issued, and the instructor's decisions."""

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from pathlib import Path

from sqlalchemy import Connection, func, select

from db import models as db
from exercises.kinds.code import check_libraries
from exercises.parts import Code
from exercises.problem import Problem, Recipe
from exercises.refusal import MissingLibrary, Refusal
from exercises.tasks.catalogue import call_of
from exercises.tasks.options import Data as CodeData
from exercises.tasks.options import unknown_name
from exercises.text import Text, fold
from exercises.validation import suggest, validate
from grader.course.course import Course
from grader.course.people.teams import Teams
from grader.course.problem_sets.dataset_keys import UnreadableDataset
from grader.course.problem_sets.names import former_ids, seed_name
from grader.course.problem_sets.number_rules import NumberRules, edit_notice, issued_rules
from grader.course.problem_sets.printed_words import reworded_since_printing
from grader.course.problem_sets.schedule import Schedule
from grader.course.problem_sets.schedule_loading import (
    printing_notices,
    read_schedule,
    schedule_notices,
    with_decisions,
)
from grader.course.problem_sets.set_files import (
    ItemFile,
    ItemSpec,
    SetFile,
    find_set,
    load_spec,
    read_set_file,
    read_spec,
    read_starter,
)
from grader.course.problem_sets.wording import ItemWords, item_words, read_wording, without_words
from grader.extras import install_command
from grader.marking.job import stored_parts
from grader.render.paper import Starter
from grader.sandbox.libraries import OPTIONAL

CURRENT_PARTS = func.coalesce(
    select(db.corrections.c.parts)
    .where(db.corrections.c.problem_pk == db.problems.c.pk)
    .order_by(db.corrections.c.pk.desc())
    .limit(1)
    .scalar_subquery(),
    db.problems.c.parts,
)
"""A problem's parts with their latest correction, for a query over `problems`."""


@dataclass(frozen=True)
class Item:
    """An item's points as they are today, and its spec as first issued."""

    id: str
    points: float
    annulled: bool
    spec: ItemSpec
    recipe: Recipe
    issued: Problem | None
    """A code item's problem as issued. Students who join later get it too, despite any edits."""
    words: ItemWords
    rules: NumberRules
    """As its problems were issued or last regraded. Students who join later get the same."""
    written_rules: NumberRules

    @property
    def is_code(self) -> bool:
        return self.spec.kind == "code"

    @property
    def code(self) -> Code:
        part = self.shared.parts[0] if self.shared else None
        assert isinstance(part, Code)
        return part

    @property
    def code_data(self) -> CodeData:
        assert self.shared
        data: CodeData = validate(self.recipe.kind.data, self.shared.data, self.recipe.where)
        return data

    @cached_property
    def shared(self) -> Problem | None:
        """The problem, if it is the same for every student and so can be answered unissued."""
        options = self.spec.options
        written = self.spec.kind == "review" and options.get("form") == "written"
        fixed = self.is_code or (written and "question" in options)
        return self.issued or (self.recipe.draw(0) if fixed else self.recipe.pinned)


@dataclass(frozen=True)
class ProblemSet:
    """A loaded set. Read its times and limits through `policy_for`."""

    id: str
    title: str
    items: tuple[Item, ...]
    schedule: Schedule
    notices: tuple[str, ...]
    """For the instructor: edits of the file that do not apply, and likely slips."""
    starter: Starter | None
    former_ids: tuple[str, ...]
    """The names that it had before, which sheets handed out then still carry."""
    seed_name: str
    """The name from which its problems are drawn."""
    instructions: Text | None = field(default=None, kw_only=True)
    formulas: bool = field(default=True, kw_only=True)
    """Whether a printed paper gives the formulas of entropy, Gini impurity and gain."""
    for_teams: bool = field(default=False, kw_only=True)
    """What its file says. The teams that were imported apply in any case."""

    @property
    def teams(self) -> Teams:
        return self.schedule.teams

    @property
    def max_points(self) -> float:
        return round(sum(item.points for item in self.items), 6)

    @property
    def pages(self) -> list[list[str]]:
        """The item ids of each answer form: one form per typed item, and one for all the code."""
        pages: dict[str | None, list[str]] = {}
        for item in self.items:
            pages.setdefault(None if item.is_code else item.id, []).append(item.id)
        return list(pages.values())

    def is_named(self, name: str) -> bool:
        return fold(name) in map(fold, (self.id, *self.former_ids))

    def item(self, id: str) -> Item:
        for item in self.items:
            if fold(item.id) == fold(id):
                return item
        ids = [item.id for item in self.items]
        raise Refusal(f"The set {self.id} has no item `{id}`. {suggest(id, ids)}")


def load_set(course: Course, name: str) -> ProblemSet:
    path = find_set(course.folder, name)
    top, entries = read_set_file(path)
    with course.reading() as connection:
        issued, annulled = _issued(connection, path.stem), _annulled(connection, path.stem)
        written = {e.id: _written(course, path, e, issued.get(e.id)) for e in entries}
        first = {id: _issued_problem(connection, path.stem, id) for id in issued}
        specs = written | issued
        limits = {entry.id: _attempt_limit(top, entry, specs[entry.id]) for entry in entries}
        schedule = with_decisions(connection, path.stem, read_schedule(course, path, top, limits))
        if schedule.teams and schedule.is_timed:
            raise Refusal(
                f"{path}: each student sits a timed set alone, but this one has teams. "
                "Remove `minutes`. To time it, first import a table whose team column is empty."
            )
        notices = [
            *(notice for spec in specs.values() for notice in spec.notices),
            *_edits(path, written, issued),
            *_removals(connection, path, [id for id in issued if id not in written]),
            *schedule_notices(course, path, top, schedule),
            *printing_notices(connection, path, top),
        ]
        names = former_ids(connection, path.stem), seed_name(connection, path.stem)
    items = tuple(
        _item(
            course,
            path,
            top,
            e,
            written[e.id],
            specs[e.id],
            e.id in annulled,
            first.get(e.id),
            names[1],
        )
        for e in entries
    )
    if edited := [item.id for item in items if item.rules != item.written_rules]:
        notices.append(edit_notice(path, edited))
    _check_calls(path, [item for item in items if item.is_code])
    title = top.title or path.stem
    starter = read_starter(path, top.starter) if top.starter else None
    instructions = read_wording(course.folder, "instructions", top.instructions, str(path))
    statements = {item.id: item.words.statement for item in items}
    notices += reworded_since_printing(course, path, instructions, statements)
    return ProblemSet(
        path.stem,
        title,
        items,
        schedule,
        tuple(notices),
        starter,
        *names,
        instructions=instructions,
        formulas=top.formulas,
        for_teams=top.teams,
    )


def _written(course: Course, path: Path, entry: ItemFile, issued: ItemSpec | None) -> ItemSpec:
    """An item as the file has it. A dataset that we once took and now refuses stays as issued."""
    try:
        return read_spec(entry, path, course.library)
    except UnreadableDataset:
        if issued is None:
            raise
        return issued


def _attempt_limit(top: SetFile, entry: ItemFile, spec: ItemSpec) -> int | None:
    # A closed question gets one attempt by default, or students could try every choice.
    closed = spec.kind == "review" and spec.options.get("form") != "written"
    return entry.attempts or (1 if closed else top.attempts)


def _item(
    course: Course,
    path: Path,
    top: SetFile,
    entry: ItemFile,
    written: ItemSpec,
    spec: ItemSpec,
    annulled: bool,
    first: Problem | None,
    seed_name: str,
) -> Item:
    new_rules = NumberRules(entry.arithmetic, top.slips == "once")
    rules = issued_rules(first.parts if first else (), new_rules)
    issued = first if spec.kind == "code" else None
    with naming_item(where := f"{path}, item {entry.id}"):
        class_seed = zlib.crc32(f"{seed_name}/{entry.id}".encode())  # a shape is no secret
        recipe = replace(spec.recipe(course.library, where), class_seed=class_seed)
        words = item_words(course, entry, written, spec, where)
        item = Item(entry.id, entry.points, annulled, spec, recipe, issued, words, rules, new_rules)
        if item.is_code:
            check_libraries(item.code)
    return item


def _issued_problem(connection: Connection, set_id: str, item: str) -> Problem | None:
    q = db.problems.c
    query = select(q.kind, q.version, q.data, CURRENT_PARTS).join(db.items).order_by(q.pk).limit(1)
    row = connection.execute(
        query.where(db.items.c.set_id == set_id, db.items.c.id == item)
    ).first()
    return Problem(row[0], row[1], json.loads(row[2]), stored_parts(row[3])) if row else None


@contextmanager
def naming_item(where: str) -> Iterator[None]:
    """Make a refusal say which item it is about, and how to install a library that is missing."""
    try:
        yield
    except Refusal as refusal:
        message = str(refusal) if str(refusal).startswith(where) else f"{where}: {refusal}"
        if isinstance(refusal, MissingLibrary) and refusal.library in OPTIONAL:
            message += f" Install it with: {install_command('labs')}"
        raise Refusal(message) from refusal


def _check_calls(path: Path, items: Sequence[Item]) -> None:
    """Refuse two items that clash over one function, and a call that uses an undefined name."""
    defined = {name for item in items for name in call_of(item.code.spec).defined}
    for first, second in combinations(items, 2):
        has_calls = "call" in first.spec.options and "call" in second.spec.options
        ours, theirs = first.code.spec, second.code.spec
        clash = (ours.returns, ours.criterion) != (theirs.returns, theirs.criterion)
        is_same = ours.call == theirs.call and (clash or ours == theirs)
        if first.code.id == second.code.id and (is_same or not has_calls):
            raise Refusal(
                f"{path}: items {first.id} and {second.id} both ask for a function "
                f"`{first.code.id}`. Change the `function` or the `call` of one of them."
            )
    for item in items:
        if unknown := [name for name in call_of(item.code.spec).others if name not in defined]:
            known = item.code_data.source.offered
            raise Refusal(f"{path}, item {item.id}: {unknown_name(unknown[0], known)}.")


def _issued(connection: Connection, set_id: str) -> dict[str, ItemSpec]:
    query = select(db.items.c.id, db.items.c.spec).where(db.items.c.set_id == set_id)
    return {id: load_spec(spec) for id, spec in connection.execute(query)}


def _annulled(connection: Connection, set_id: str) -> set[str]:
    rows = connection.execute(db.annulments.select().filter_by(set_id=set_id).order_by("pk"))
    return {id for id, annulled in {row.item_id: row.annulled for row in rows}.items() if annulled}


def _edits(
    path: Path, written: Mapping[str, ItemSpec], issued: Mapping[str, ItemSpec]
) -> Iterator[str]:
    for id, new in written.items():
        if without_words(old := issued.get(id, new)) != without_words(new):
            was, is_now = (
                {"kind": s.kind, "data": s.data, "sample": s.sample, **s.options}
                for s in (old, new)
            )
            changed = ", ".join(f"`{k}`" for k in was | is_now if was.get(k) != is_now.get(k))
            yield (
                f"{path}, item {id}: {changed} changed after the item was issued. The edit is not "
                "applied: students keep their problems, and newcomers get the item as it was. "
                "Undo the edit, or give the item a new id to issue it afresh."
            )


def _removals(connection: Connection, path: Path, removed: list[str]) -> Iterator[str]:
    answered = select(db.answers.c.pk).select_from(db.answers.join(db.problems).join(db.items))
    for id in removed:
        own = answered.where(db.items.c.set_id == path.stem, db.items.c.id == id)
        if connection.scalar(own.limit(1)):
            yield f"{path} no longer has the item {id}. Its answers are kept, and do not count."
