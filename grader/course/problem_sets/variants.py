"""Issues each student's variant (draws its problems and stores them), and loads it back."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from sqlalchemy import ColumnElement, Connection, func, select

from db import models as db
from db.database import insert_new, insert_rows
from exercises.kinds.code import freeze_cases
from exercises.parts import Part
from exercises.problem import Problem
from exercises.prose import errata
from exercises.refusal import Refusal
from exercises.stored_parts import dump_parts, load_parts
from grader.batching import chunks
from grader.clock import now
from grader.course.course import Course
from grader.course.people.roster import EnrolledStudent
from grader.course.people.teams import Teams, holder, load_teams
from grader.course.problem_sets.loading import CURRENT_PARTS, Item, ProblemSet, naming_item
from grader.course.problem_sets.policy import policy_for
from grader.course.problem_sets.set_files import load_spec
from grader.course.problem_sets.wording import ItemWords, dump_wording, load_wording
from grader.render.paper import Paper, PaperItem

# Consonants only: no code spells a word, looks like a digit or becomes a number in a spreadsheet.
_LETTERS, _LENGTH = "BCDFGHJKMNPQRSTVWXZ", 6
_STRIDE = 29_075_953  # coprime to the number of codes, so no two serials share one

_parts = lru_cache(maxsize=2048)(load_parts)
"""Large enough that parts loaded to read a batch's answers are still there for its results."""


@dataclass(frozen=True, slots=True)
class StoredProblem:
    """A problem's row. Its JSON is parsed only when needed."""

    pk: int
    kind: str
    version: int
    data: str
    stored: str
    statement: str | None = None
    words: ItemWords = field(default_factory=ItemWords)

    @property
    def parts(self) -> tuple[Part, ...]:
        """Its parts, with corrected keys if it was regraded."""
        return _parts(self.stored)

    @property
    def problem(self) -> Problem:
        """The problem as it is shown: its frozen data and keys, in today's words."""
        data, statement = json.loads(self.data), load_wording(self.statement)
        return self.words.corrected(Problem(self.kind, self.version, data, self.parts, statement))

    @property
    def shown_parts(self) -> tuple[Part, ...]:
        """As `problem.parts`, but quicker where no words can have changed."""
        return self.problem.parts if self.words.bank else self.parts


@dataclass(frozen=True, slots=True)
class Variant:
    """A stored paper, with its problems by item."""

    pk: int
    variant: str
    holder: int | None
    instructions: str | None = field(default=None, kw_only=True)  # as issued
    problems: dict[str, StoredProblem] = field(default_factory=dict)


def named_papers(
    course: Course, problem_set: ProblemSet, students: Iterable[EnrolledStudent]
) -> Iterator[Paper]:
    """Each student's paper, issuing any problems that they do not have yet."""
    for chunk in chunks(students):
        held = issue(course, problem_set, chunk, problem_set.items)
        yield from (as_paper(course, problem_set, held[each.pk], each) for each in chunk)


def unnamed_papers(course: Course, problem_set: ProblemSet, count: int) -> Iterator[Paper]:
    """The set's first `count` spare papers, issued to no student and the same on every call."""
    unnamed = select(db.papers.c.pk).filter_by(set_id=problem_set.id, issued_to=None)
    with course.writing() as connection:
        missing = count - len(connection.scalars(unnamed).all())
        _add_papers(course, connection, problem_set, [None] * missing)
        keys = connection.scalars(unnamed.order_by(db.papers.c.pk).limit(count)).all()
    for chunk in chunks(keys):
        which = db.papers.c.pk.in_(chunk)
        for paper in _complete(course, problem_set, which, problem_set.items, {}):
            yield as_paper(course, problem_set, paper)


def as_paper(
    course: Course,
    problem_set: ProblemSet,
    issued: Variant,
    student: EnrolledStudent | None = None,
) -> Paper:
    """Convert a variant, which must have every item, to the `Paper` that pages render."""
    policy = policy_for(student, problem_set)
    team = problem_set.teams.get(student.pk) if student else None
    due = policy.due
    paper = Paper(
        set=problem_set.id,
        title=problem_set.title,
        questions=tuple(
            PaperItem(item.id, item.points, issued.problems[item.id].problem)
            for item in problem_set.items
        ),
        student=student.id if student else None,
        name=student.name if student else "",
        variant=issued.variant,
        team=team.name if team else "",
        members=tuple((each.id, each.name) for each in team.members) if team else (),
        course=course.settings.title,
        due=due and due.astimezone(course.zone),
        instructions=problem_set.instructions,
        errata=errata([(load_wording(issued.instructions), problem_set.instructions)]),
    )
    return paper.without_errata() if policy.released else paper


def issue(
    course: Course,
    problem_set: ProblemSet,
    students: Sequence[EnrolledStudent],
    items: Sequence[Item],
) -> dict[int, Variant]:
    """Each student's variant (or their team's), by primary key, after issuing what it lacks."""
    with course.reading() as connection:
        teams = load_teams(connection, problem_set.id, [student.pk for student in students])
        ids = {holder(teams, student.pk): seed_owner(teams, student) for student in students}
        theirs = db.papers.c.holder.in_(ids)
        holders = select(db.papers.c.holder).where(theirs, db.papers.c.set_id == problem_set.id)
        everyone = len(connection.scalars(holders).all()) == len(ids)
    if not everyone:
        with course.writing() as connection:
            # A student whose spare paper was taken away returns to the one issued to them.
            p, lacking = db.papers.c, sorted(ids.keys() - set(connection.scalars(holders)))
            former = db.papers.update().where(p.set_id == problem_set.id, p.issued_to.in_(lacking))
            connection.execute(former.values(holder=p.issued_to))
            lacking = sorted(ids.keys() - set(connection.scalars(holders)))
            _add_papers(course, connection, problem_set, lacking)
    papers = {paper.holder: paper for paper in _complete(course, problem_set, theirs, items, ids)}
    return {student.pk: papers[holder(teams, student.pk)] for student in students}


def seed_owner(teams: Teams, student: EnrolledStudent) -> str:
    """The name from which a student's problems are drawn. No student's id has a slash."""
    return f"team/{teams[student.pk].pk}" if student.pk in teams else student.id


def issue_papers(
    course: Course, problem_set: ProblemSet, papers: Mapping[int, int], items: Sequence[Item]
) -> dict[int, Variant]:
    """As `issue`, for papers (student key → paper key) that the students do not hold yet."""
    if not papers:
        return {}
    found = _complete(course, problem_set, db.papers.c.pk.in_(papers.values()), items, {})
    by_key = {paper.pk: paper for paper in found}
    return {student: by_key[key] for student, key in papers.items()}


def load_papers(
    connection: Connection, problem_set: ProblemSet, which: ColumnElement[bool]
) -> list[Variant]:
    """The set's variants that meet an SQL condition on `papers`."""
    p, q = db.papers.c, db.problems.c
    chosen = db.papers.select().where(which, p.set_id == problem_set.id).order_by(p.pk)
    papers = {
        row.pk: Variant(row.pk, row.variant, row.holder, instructions=row.instructions)
        for row in connection.execute(chosen)
    }
    words = {item.id: item.words for item in problem_set.items}
    for paper, item, *details in connection.execute(
        select(q.paper_pk, db.items.c.id, q.pk, q.kind, q.version, q.data, CURRENT_PARTS)
        .add_columns(q.statement)
        .select_from(db.problems.join(db.items))
        .where(q.paper_pk.in_(papers))
    ):
        pk, kind, version, data, parts, statement = details
        papers[paper].problems[item] = StoredProblem(
            pk, kind, version, data, parts, statement, words.get(item) or ItemWords()
        )
    return list(papers.values())


def draw_problem(course: Course, problem_set: ProblemSet, item: Item, owner: str) -> Problem:
    """The problem that a `seed_owner` would get if the item were issued now. Nothing is stored."""
    return item.shared or item.recipe.draw(_seed(course, problem_set, item, owner))


def draw_cases(course: Course, problem_set: ProblemSet, item: Item) -> str:
    """The cases that a code item gets when it is issued, as they are stored."""
    with naming_item(item.recipe.where):
        seed = course.seed("item", problem_set.seed_name, item.id)
        return freeze_cases(item.code_data, item.code, seed)


def part_ids(course: Course, problem_set: ProblemSet) -> dict[str, list[str]]:
    """For each item that is answered by typing, every part id that some variant has."""
    query = select(db.items.c.id, db.problems.c.part_ids).select_from(db.problems.join(db.items))
    with course.reading() as connection:
        rows = connection.execute(query.where(db.items.c.set_id == problem_set.id).distinct()).all()
    found = {}
    for item in problem_set.items:
        variants = [json.loads(ids) for id, ids in rows if id == item.id]
        if item.shared:
            variants.append([part.id for part in item.shared.parts])
        variants.sort(key=lambda ids: (-len(ids), ids))
        if variants and not item.is_code:
            found[item.id] = list(dict.fromkeys(id for ids in variants for id in ids))
    return found


def _add_papers(
    course: Course, connection: Connection, problem_set: ProblemSet, students: Sequence[int | None]
) -> None:
    p, rows = db.papers.c, []
    serial = connection.scalar(select(func.max(p.serial)).filter_by(set_id=problem_set.id)) or 0
    # Codes made under a set's former name follow another sequence, which may meet this one.
    earlier = select(p.variant).filter_by(set_id=problem_set.id)
    taken = set(connection.scalars(earlier)) if problem_set.former_ids else set()
    offset = course.seed("variant", problem_set.seed_name)
    for student in students:
        while (code := _code(offset + (serial := serial + 1) * _STRIDE)) in taken:
            pass
        owner = {"issued_to": student, "holder": student}
        rows.append({"set_id": problem_set.id, "serial": serial, "variant": code, **owner})
    words = {"instructions": dump_wording(problem_set.instructions)}
    insert_rows(connection, db.papers, [row | words for row in rows])


def _code(number: int) -> str:
    base = len(_LETTERS)
    return "".join(_LETTERS[number // base**place % base] for place in range(_LENGTH))


def _complete(
    course: Course,
    problem_set: ProblemSet,
    which: ColumnElement[bool],
    items: Sequence[Item],
    ids: dict[int, str],
) -> list[Variant]:
    """Draw and store the problems that these variants lack. In a race, the first writer wins."""
    with course.reading() as connection:
        papers = load_papers(connection, problem_set, which)
    rows = []
    for item in items:
        if lacking := [paper for paper in papers if item.id not in paper.problems]:
            item_pk = _freeze_item(course, problem_set, item)
            shared = item.shared and _columns(item, item.words.applied(item.shared))
            for paper in lacking:
                owner = ids.get(paper.holder or 0, f"/{paper.variant}")  # no id has a slash
                seed = _seed(course, problem_set, item, owner)
                columns = shared or _columns(item, item.words.applied(item.recipe.draw(seed)))
                rows.append(
                    {"paper_pk": paper.pk, "item_pk": item_pk, "seed": f"{seed:x}", **columns}
                )
    if not rows:
        return papers
    with course.writing() as connection:
        insert_new(connection, db.problems, rows)
        return load_papers(connection, problem_set, which)


def _seed(course: Course, problem_set: ProblemSet, item: Item, owner: str) -> int:
    return course.seed("problem", owner, problem_set.seed_name, item.id)


def _columns(item: Item, problem: Problem) -> dict[str, object]:
    return {
        "kind": problem.kind,
        "version": problem.version,
        "part_ids": json.dumps([part.id for part in problem.parts]),
        "data": json.dumps(problem.data),
        "parts": dump_parts(item.rules.apply(problem.parts)),
        "statement": dump_wording(problem.statement),
    }


def _freeze_item(course: Course, problem_set: ProblemSet, item: Item) -> int:
    """Record an item's spec and hidden cases if this is its first issue, and return its key."""
    set_id = problem_set.id
    query = select(db.items.c.pk, db.items.c.spec).filter_by(set_id=set_id, id=item.id)
    with course.reading() as connection:
        row = connection.execute(query).first()
    if row is None:
        if not item.shared:  # a trial draw, so that impossible options are never stored
            item.recipe.draw(course.seed("item", problem_set.seed_name, item.id))
        cases = draw_cases(course, problem_set, item) if item.is_code else None
        new = {"set_id": set_id, "id": item.id, "spec": item.spec.dump(), "cases": cases}
        with course.writing() as connection:
            insert_new(connection, db.items, [{**new, "issued_at": now()}])
            row = connection.execute(query).one()
    if load_spec(row.spec) != item.spec:
        raise Refusal(f"{item.recipe.where} was issued in another form just now. Try again.")
    return int(row.pk)
