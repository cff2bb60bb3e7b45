import json
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from exercises.text import Language
from grader.cli.courses import counted, open_set, set_argument, shown, student_option
from grader.cli.invocation import Invocation, json_option, with_invocation
from grader.cli.terminal import iso, notice, print_json, printable
from grader.course.adjustments.history import (
    StudentHistory,
    load_history,
    standing,
    why_points,
    write_files,
)
from grader.course.adjustments.regrade import gist
from grader.course.course import Course
from grader.course.grades.grade import ItemGrade
from grader.course.grades.late_penalty import late_credit
from grader.course.grades.records import Answer, Attempt, Mark
from grader.course.people.roster import find_student
from grader.course.problem_sets.loading import ProblemSet
from grader.course.submissions.sent_files import code_files
from grader.decoding import decode
from grader.lms.models import points_so_far
from grader.marking.results import SIGNS
from grader.render.terminal import problem_text


@click.command("attempts")
@set_argument
@student_option
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Also save the student's files, exactly as sent, in DIR/attempt-N.",
)
@json_option
@with_invocation
def command(
    invocation: Invocation, set_name: str, student_id: str, out: Path | None, as_json: bool
) -> None:
    """Show a student's full record on a set, such as for an appeal.

    The record has their problems, their answers as sent, every mark and who gave it, and your
    decisions. It includes answer keys and private reasons, so do not hand it to the student.

    \b
    Example:
      treegrade attempts hw1 --student 00123
      treegrade attempts hw1 --student 00123 --out appeal --json
    """
    with open_set(invocation, set_name) as (course, problem_set):
        history = load_history(course, problem_set, find_student(course, student_id))
    if out:
        notice(f"Wrote {counted(len(write_files(history, out)), 'file')} in {out}.")
    if as_json:
        print_json(_record_json(problem_set, history, invocation.language))
    else:
        click.echo(printable("\n".join(_lines(course, problem_set, history, invocation.language))))


def _record_json(
    problem_set: ProblemSet, history: StudentHistory, lang: Language
) -> dict[str, Any]:
    grade, problems = history.grade, history.paper.problems if history.paper else {}
    return {
        "student": grade.record.student.id,
        "set": problem_set.id,
        "points": grade.points,
        "max_points": grade.max_points,
        "provisional": grade.provisional,
        "due": iso(grade.policy.due),
        "team": grade.record.team and grade.record.team.name,
        "variant": history.paper and history.paper.variant,
        "items": [
            {"id": own.item.id, "points": own.points, "max_points": own.item.points}
            for own in grade.items
        ],
        "problems": [each.problem.describe(id, lang, key=True) for id, each in problems.items()],
        "attempts": [_attempt_json(history, each, lang) for each in history.record.attempts],
        "decisions": [vars(each) | {"made_at": iso(each.made_at)} for each in history.decisions],
    }


def _attempt_json(history: StudentHistory, attempt: Attempt, lang: Language) -> dict[str, Any]:
    files = history.files.get(attempt.number, {})
    return {
        "number": attempt.number,
        "source": attempt.source,
        "import": attempt.import_number,
        "void": attempt.void,
        "sent_at": iso(attempt.sent_at),
        "received_at": iso(attempt.received_at),
        "late_credit": late_credit(history.grade.policy, attempt),
        "faults": [fault.to(lang) for fault in attempt.faults],
        "files": [{"name": name, "text": decode(data)} for name, data in files.items()],
        "answers": [
            {
                "item": item,
                "typed": answer.typed and json.loads(answer.typed),
                "standing": standing(history, item, answer),
                "marks": [_mark_json(mark, answer) for mark in answer.marks],
            }
            for item, answers in history.record.answers.items()
            for answer in answers
            if answer.attempt.pk == attempt.pk
        ],
    }


def _mark_json(mark: Mark, answer: Answer) -> dict[str, Any]:
    names = ("state", "credit", "version", "author", "reason", "comment")
    return {name: getattr(mark, name) for name in names} | {
        "made_at": iso(mark.made_at),
        "stands": mark is answer.mark,
        "parts": [
            {"id": p.id, "verdict": p.verdict, "mistakes": p.mistakes, "failure": p.failure}
            for p in mark.parts
        ],
    }


def _lines(
    course: Course, problem_set: ProblemSet, history: StudentHistory, lang: Language
) -> Iterator[str]:
    grade, student = history.grade, history.grade.record.student
    status = ", provisional" if grade.provisional else ""
    so_far = points_so_far(grade.points, grade.provisional)
    total = f"{shown(so_far)} of {grade.max_points:g}{status}"
    yield f"{student.id} {student.name} · {problem_set.id} · {total}"
    if grade.record.team:
        yield f"The attempts are those of team {grade.record.team}"
    if grade.policy.due:
        yield f"Due {course.clock(grade.policy.due).en}"
    yield f"\n{counted(len(history.record.attempts), 'attempt')}"
    for attempt in history.record.attempts:
        sent = course.clock(attempt.sent_at).en if attempt.sent_at else "at an unknown time"
        kept = late_credit(grade.policy, attempt)
        late = f" (late, keeps {100 * kept:g}%)" if kept < 1 else ""
        received = course.clock(attempt.received_at).en
        batch = f" (import {attempt.import_number})" if attempt.import_number else ""
        when = f"{'VOID, ' if attempt.void else ''}sent {sent}{late}, stored {received}"
        yield f"  {attempt.number}. {when}, from {attempt.source}{batch}"
        yield f"     Files: {', '.join(history.files.get(attempt.number, ())) or 'none'}"
        yield from (f"     Not read: {fault.to(lang)}" for fault in attempt.faults)
    for own in grade.items:
        points = f"{shown(points_so_far(own.points, own.provisional))} of {own.item.points:g}"
        yield f"\n[{own.item.id}] {points}{', provisional' if own.provisional else ''}"
        if why := why_points(history, own):
            yield f"  {why}"
        yield from (_indent(line, 2) for line in _item_lines(course, history, own, lang))
    if history.decisions:
        yield "\nDecisions"
    for each in history.decisions:
        subject = f"{each.item}: " if each.item else ""
        yield f"  {course.clock(each.made_at).en}, {each.author}: {subject}{each.what}"
        if each.reason:
            yield _indent(f"Private reason: {each.reason}", 4)


def _item_lines(
    course: Course, history: StudentHistory, own: ItemGrade, lang: Language
) -> Iterator[str]:
    id = own.item.id
    if frozen := history.paper and history.paper.problems.get(id):
        yield problem_text(frozen.problem, course.library, lang) + "\n"
        if not own.item.is_code:
            yield "Key: " + "; ".join(f"{p.id} = {p.answer.to(lang)}" for p in frozen.parts)
    for answer in history.record.answers.get(id, ()):
        yield f"Attempt {answer.attempt.number} ({standing(history, id, answer)})"
        if answer.typed:
            raw = [f"{part} = {text}" for part, text in json.loads(answer.typed).items()]
        else:
            files = code_files(history.files[answer.attempt.number]).items()
            raw = [f"{name}:\n{decode(data).rstrip()}" for name, data in files]
        # The bar sets the student's text apart, so that it cannot imitate a line of this record.
        yield from (f"  | {line}" for line in "\n".join(raw).splitlines())
        for mark in answer.marks:
            yield from (_indent(line, 2) for line in _mark_lines(course, mark, answer))
        if not answer.marks:
            yield "  Not marked yet."


def _mark_lines(course: Course, mark: Mark, answer: Answer) -> Iterator[str]:
    given = f"{round(100 * mark.credit, 2):g}%" if mark.state == "settled" else mark.state
    author = mark.author or f"treegrade {mark.version}"
    replaced = "" if mark is answer.mark else ", replaced"
    yield f"{course.clock(mark.made_at).en}, {author}: {given}{replaced}"
    for part in mark.parts:
        yield f"  {SIGNS[part.verdict]} {part.id}: {gist(part)}"
    if mark.reason:
        yield f"  Private reason: {mark.reason}"
    if mark.comment:
        yield f"  Comment: {mark.comment}"


def _indent(text: str, width: int) -> str:
    return textwrap.indent(text, " " * width)
