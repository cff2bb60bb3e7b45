"""Exports a set as PDF papers to print, or as questions for Moodle or Canvas."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from db import models as db
from exercises.problem import Problem
from exercises.refusal import Refusal
from exercises.text import Language
from grader.course.course import Course, decision
from grader.course.handouts.layouts import LayoutRecorder
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.loading import Item, ProblemSet
from grader.course.problem_sets.policy import policy_for
from grader.course.problem_sets.schedule_loading import printed_but_on_site
from grader.course.problem_sets.set_files import find_set
from grader.export.bank import Bank, Exported, ItemVariants
from grader.export.moodle import moodle_xml
from grader.export.qti import qti_zip
from grader.extras import install_command
from grader.files import atomic_write
from grader.lms.class_table import blank_class_table, boxes
from grader.lms.tables import read_table, write_table
from grader.render.paper import Paper
from grader.translation import staff_translator

_ = staff_translator("staff")

VARIANTS = 20
MAX_VARIANTS = 500
_REPEATS = 30
"""After this many duplicate draws in a row, an item is taken to have no more variants."""

_Asked = dict[str, set[tuple[str, ...]]]
"""By item, the ids of the parts of each of its variants."""


@dataclass(frozen=True)
class Printed:
    """The paths of a printed set's files, and notices for the instructor."""

    papers: Path
    keys: Path
    table: Path
    notices: tuple[str, ...]


def print_papers(
    course: Course,
    problem_set: ProblemSet,
    students: Sequence[EnrolledStudent],
    papers: Iterable[Paper],
    out: Path,
    lang: Language,
    author: str | None = None,
) -> Printed:
    """Write the papers, keys, layout and a blank class table, in the folder `out` or beside it."""
    try:
        from grader.export.pdf import write_pdfs
        from grader.export.printed import Stationery
    except ImportError as error:
        raise Refusal(
            f"PDF papers need the `pdf` extra ({str(error)[:120]}).\n{install_command('pdf')}"
        ) from error
    names = "keys.pdf", "answers.xlsx", "layout.json"
    if out.suffix.lower() == ".pdf":
        printed, (keys, table, layout) = out, (out.with_name(f"{out.stem}-{n}") for n in names)
    else:
        printed, (keys, table, layout) = out / "papers.pdf", (out / name for name in names)
    asked: _Asked = defaultdict(set)
    stationery = Stationery(course.library, lang, course.settings.institution, problem_set.formulas)
    recorder = LayoutRecorder(course, problem_set)
    papers = _recording_part_ids(papers, asked)
    write_pdfs(papers, stationery, printed, keys, recorder.seed, recorder.record)
    recorder.write(layout)
    parts = {item.id: _columns(asked[item.id]) for item in problem_set.items if not item.is_code}
    notices = [*_write_class_table(students, parts, table)]
    with course.writing() as connection:
        connection.execute(
            db.printings.insert(), {"set_id": problem_set.id, **decision(None, author)}
        )
    warning = printed_but_on_site(find_set(course.folder, problem_set.id))
    is_told = any(line.startswith(warning) for line in problem_set.notices)
    if policy_for(None, problem_set).delivery == "site" and not is_told:
        notices.append(warning)
    if code := ", ".join(item.id for item in problem_set.items if item.is_code):
        notices.append(
            _(
                "{code}: handwritten code cannot be run, and has no column in the class "
                "table. Scan the papers and mark it under Written answers on the site, or "
                "collect it as files. If you type the answers in, give its points with "
                "`treegrade override`.",
                code=code,
            )
        )
    return Printed(printed, keys, table, tuple(notices))


def export_questions(
    course: Course,
    problem_set: ProblemSet,
    target: Literal["moodle", "qti"],
    variants: int,
    out: Path,
    lang: Language,
) -> Exported:
    """Write a set for an LMS. This issues nothing: the LMS draws, marks and keeps the grades."""
    if not 1 <= variants <= MAX_VARIANTS:
        raise Refusal(f"An export holds 1 to {MAX_VARIANTS} variants an item. Change --variants.")
    if out.is_dir():
        name = problem_set.id + (".xml" if target == "moodle" else ".zip")
        raise Refusal(f"{out} is a folder. Name the file to write, such as --out {out / name}.")
    groups, notices = [], []
    for item in problem_set.items:
        if item.annulled:
            notices.append(f"Left out {item.id}: it is annulled.")
            continue
        problems = tuple(map(item.words.applied, _distinct(course, problem_set.id, item, variants)))
        groups.append(ItemVariants(item.id, item.points, problems))
        if len(problems) < variants and not item.shared:
            notices.append(f"{item.id} has only {len(problems)} of {variants} different variants.")
    bank = Bank(problem_set.id, problem_set.title, tuple(groups), problem_set.instructions)
    exported = (moodle_xml if target == "moodle" else qti_zip)(bank, course.library, lang)
    with atomic_write(out) as file:
        file.write(exported.data)
    return replace(exported, notices=(*exported.notices, *notices))


def _distinct(course: Course, set_id: str, item: Item, count: int) -> tuple[Problem, ...]:
    """Up to `count` different problems, the same on every run, from seeds that no student has."""
    if item.shared:
        return (item.shared,)
    found: list[Problem] = []
    draws = last_new = 0
    while len(found) < count and draws - last_new < _REPEATS:
        draws += 1
        problem = item.recipe.draw(course.seed("export", set_id, item.id, draws))
        if all(problem.data != earlier.data for earlier in found):
            found.append(problem)
            last_new = draws
    return tuple(found)


def _recording_part_ids(papers: Iterable[Paper], asked: _Asked) -> Iterator[Paper]:
    for paper in papers:
        for question in paper.questions:
            asked[question.id].add(tuple(part.id for part in question.problem.parts))
        yield paper


def _columns(variants: set[tuple[str, ...]]) -> list[str]:
    """An item's columns, in the order of its boxes: part ids, or numbers if those differ."""
    longest = max(sorted(variants), key=len)
    alike = all(list(ids) == [id for id in longest if id in ids] for ids in variants)
    return list(longest) if alike else boxes(len(longest))


def _write_class_table(
    students: Sequence[EnrolledStudent], parts: Mapping[str, list[str]], path: Path
) -> Iterator[str]:
    """Write a blank class table, unless the existing one has been filled in. Yields notices."""
    if path.exists() and _is_in_use(path):
        yield f"Kept {path}, which has been typed in. Move it away to get a blank one."
    else:
        write_table(path, blank_class_table(students, parts))


def _is_in_use(path: Path) -> bool:
    """Whether a table holds anything beyond its header, ids and names."""
    try:
        table = read_table(path, lambda cells: "variant" in cells, "a variant column")
    except Refusal:
        return True
    return any(any(row.cells[2:]) for row in table.rows)
