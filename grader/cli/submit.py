from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from exercises.refusal import Refusal
from grader.cli.courses import FILE, no_sandbox_option, open_set, set_argument
from grader.cli.invocation import Invocation, json_option, with_invocation
from grader.cli.results import print_result, print_result_json
from grader.cli.terminal import notice
from grader.clock import now, read_time
from grader.course.autograding.executors import JobRunner
from grader.course.people.roster import find_student
from grader.course.submissions.batch_notices import mistimed, time_notice
from grader.course.submissions.submission import Submission
from grader.course.submissions.submit import open_files, results, submit_one
from grader.lms.limits import SUBMISSION_BYTES
from grader.translation import translator

_ = translator("course")


@click.command("submit")
@set_argument
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=FILE)
@click.option("--link", metavar="URL", help="Send to the course's site, with your personal link.")
@click.option(
    "--student", "student_id", metavar="ID", help="In a course: the student's id or email."
)
@click.option("--at", metavar="TIME", help="With --student: when it was sent. By default, now.")
@no_sandbox_option
@json_option
@with_invocation
def command(
    invocation: Invocation,
    set_name: str,
    paths: Sequence[Path],
    link: str | None,
    student_id: str | None,
    at: str | None,
    no_sandbox: bool,
    as_json: bool,
) -> None:
    """Store and mark one attempt: an answer sheet, code, or both.

    If any answer cannot be read, the submission is refused and no attempt is spent.

    \b
    Example:
      treegrade submit hw1 answers.txt solution.py --link https://trees.example.edu/enter/…
      treegrade submit hw1 answers.txt solution.py --student 00123
    """
    if link is not None and not (student_id or at or no_sandbox):
        invocation.choose_language()
        _send(invocation, set_name, _read(paths), link, as_json)
        return
    if link is not None or student_id is None:
        raise click.UsageError("Give either --link URL alone, or --student ID in a course.")
    with open_set(invocation, set_name) as (course, problem_set):
        submission = Submission(
            find_student(course, student_id),
            "submit",
            open_files(_read(paths)),
            sent_at=read_time(at, course.zone) if at else now(),
        )
        stored = submit_one(course, problem_set, submission, JobRunner(confined=not no_sandbox))
        [(grade, result)] = results(course, problem_set, [stored])
    if at and (old := mistimed(stored, grade)):
        notice(f"This work {time_notice(course, old)}.")
    if not stored.new:
        _say_repeated(invocation)
    print_result(result, course.library.mistakes, invocation.language, as_json=as_json)


def _send(
    invocation: Invocation, set_name: str, files: Mapping[str, bytes], link: str, as_json: bool
) -> None:
    from grader.web.client import Client, Reply, awaited  # only --link needs this import

    def stored(reply: Reply) -> None:
        invocation.choose_language(reply["language"])
        if not reply["new"]:
            _say_repeated(invocation)
        elif reply["waiting"]:
            notice(awaited().to(invocation.language))

    reply = Client(link, invocation.lang).submit(set_name, files, stored)
    print_result_json(reply["result"], reply["labels"], invocation.language, as_json=as_json)


def _say_repeated(invocation: Invocation) -> None:
    notice(_("These answers were sent before, so no attempt was spent.").to(invocation.language))


def _read(paths: Sequence[Path]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for path in paths:
        with path.open("rb") as file:
            data = file.read(SUBMISSION_BYTES + 1)  # one extra byte reveals an oversized file
        if files.setdefault(path.name, data) != data:
            raise Refusal(_("Two files are named {file}. Send one of them.", file=path.name))
    return files
