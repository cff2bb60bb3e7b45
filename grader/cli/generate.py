from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Literal

import click

from exercises.refusal import Refusal
from exercises.text import Language
from grader.cli.courses import counted, open_set, section_option, set_argument, with_progress
from grader.cli.invocation import Invocation, with_invocation
from grader.cli.terminal import notice, printable
from grader.course.course import Course
from grader.course.handouts.exports import VARIANTS, export_questions, print_papers
from grader.course.handouts.folders import HandoutMaker, named_handouts, write_handouts
from grader.course.people.roster import EnrolledStudent, find_student
from grader.course.people.teams import one_of_each
from grader.course.problem_sets.audience import set_students
from grader.course.problem_sets.code_items import starter_gaps
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.team_changes import alone_notices
from grader.course.problem_sets.variants import named_papers, unnamed_papers

Format = Literal["html", "notebook", "pdf", "moodle", "qti"]


@click.command("generate")
@set_argument
@click.option("--out", type=click.Path(path_type=Path), required=True, help="Where to write.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["html", "notebook", "pdf", "moodle", "qti"], case_sensitive=False),
    default="html",
    help="html writes a folder for each student; notebook does too, with the code items in a "
    "notebook for Jupyter or Colab; pdf writes papers, keys and a class table; "
    "moodle and qti (Canvas) write one file to import.",
)
@click.option(
    "--variants",
    type=click.IntRange(0, 100_000),
    metavar="N",
    help="Also issue N papers with no name, matched to students later by their variant codes. "
    f"For moodle and qti, N is the number of variants of each item ({VARIANTS} by default).",
)
@section_option
@click.option("--student", "student_id", metavar="ID", help="Only this student, by id or email.")
@with_invocation
def command(
    invocation: Invocation,
    set_name: str,
    section: str | None,
    student_id: str | None,
    out: Path,
    form: Format,
    variants: int | None,
) -> None:
    """Issue a set, with different problems for each student.

    Run it again to add newly enrolled students and new items. That never changes a problem already
    issued, and never overwrites an answer sheet or class table that has been edited.

    \b
    Example:
      treegrade generate hw1 --out handouts
      treegrade generate lab1 --format notebook --out handouts
      treegrade generate hw1 --format pdf --variants 5 --out exam
      treegrade generate hw1 --format pdf --student 001 --out reprint.pdf
      treegrade generate hw1 --format moodle --out hw1.xml
    """
    with open_set(invocation, set_name) as (course, problem_set):
        for item in problem_set.items:
            for warning in item.recipe.warnings():
                notice(warning)
        if form == "moodle" or form == "qti":
            if section or student_id:
                option = "--section" if section else "--student"
                raise click.UsageError(f"{option} is for papers. An LMS draws its own variants.")
            count = VARIANTS if variants is None else variants
            exported = export_questions(course, problem_set, form, count, out, invocation.language)
            _tell(exported.notices)
            held = (
                f"{counted(exported.questions, 'question')} for {counted(exported.items, 'item')}"
            )
            summary = f"Wrote {held} of {problem_set.id} in {out}."
        else:
            if form == "notebook" and not any(item.is_code for item in problem_set.items):
                raise Refusal(f"{problem_set.id} has no code items to put in a notebook.")
            write = _print if form == "pdf" else partial(_hand_out, as_notebook=form == "notebook")
            students = set_students(course, problem_set, section, needed=not variants)
            if student_id is not None:
                students = [
                    _one_of(students, find_student(course, student_id), problem_set, section)
                ]
            _tell(alone_notices(problem_set, students, problem_set.teams))
            holders = one_of_each(problem_set.teams, students)
            students = holders if form == "pdf" else students
            place = write(course, problem_set, students, variants or 0, out, invocation.language)
            count = len(holders) + (variants or 0)
            summary = f"Wrote {counted(count, 'paper')} of {problem_set.id} in {place}."
    click.echo(printable(summary))


def _one_of(
    students: Sequence[EnrolledStudent],
    chosen: EnrolledStudent,
    problem_set: ProblemSet,
    section: str | None,
) -> EnrolledStudent:
    if all(student.pk != chosen.pk for student in students):
        among = f" in section {section}" if section else ""
        raise Refusal(f"{chosen.id} is not among the students{among} who get {problem_set.id}.")
    return chosen


def _hand_out(
    course: Course,
    problem_set: ProblemSet,
    students: Sequence[EnrolledStudent],
    unnamed: int,
    out: Path,
    lang: Language,
    as_notebook: bool,
) -> str:
    _tell(starter_gaps(problem_set))
    maker = HandoutMaker(course, problem_set, lang, as_notebook)
    spare = map(maker.handout, unnamed_papers(course, problem_set, unnamed))
    handouts = chain(named_handouts(maker, students), spare)
    shown = with_progress(handouts, len(students) + unnamed, "Generating")
    if kept := list(write_handouts(course, problem_set.id, shown, out)):
        names = ", ".join(map(str, kept[:5])) + (", …" if len(kept) > 5 else "")
        notice(f"Kept {counted(len(kept), 'edited file')}: {names}")
    return str(out)


def _print(
    course: Course,
    problem_set: ProblemSet,
    students: Sequence[EnrolledStudent],
    unnamed: int,
    out: Path,
    lang: Language,
) -> str:
    papers = chain(
        named_papers(course, problem_set, students), unnamed_papers(course, problem_set, unnamed)
    )
    shown = with_progress(papers, len(students) + unnamed, "Generating")
    files = print_papers(course, problem_set, students, shown, out, lang)
    _tell(files.notices)
    return f"{files.papers}.\nThe keys are in {files.keys}; type the answers into {files.table}"


def _tell(notices: Iterable[str]) -> None:
    for line in notices:
        notice(line)
