"""Prints what `grade` did, as JSON or as a summary."""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterable, Mapping

import click

from exercises.mistakes import Mistake
from exercises.text import Language
from grader.cli.courses import counted
from grader.cli.terminal import printable
from grader.course.problem_sets.loading import ProblemSet
from grader.course.submissions.batch import Graded
from grader.course.submissions.batch_summary import summarise
from grader.course.submissions.imports import RunningImport
from grader.lms.models import ImportIssue
from grader.marking.results import result_json


def print_graded_json(
    graded: Iterable[Graded],
    attention: list[ImportIssue],
    batch: RunningImport | None,
    mistakes: Mapping[str, Mistake],
    lang: Language,
) -> None:
    """Buffer in a file: results may not fit in memory, and a failed run must print no JSON."""
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as spool:
        results = (
            result_json(result, mistakes, lang) for stored, _, result in graded if stored.numbers
        )
        listed = ({"path": entry.path, "reason": entry.reason} for entry in attention)
        for opening, values in (('{"results": [', results), ('\n], "attention": [', listed)):
            spool.write(opening)
            for count, value in enumerate(values):
                line = json.dumps(value, ensure_ascii=False, allow_nan=False)
                spool.write(f"{',' if count else ''}\n{line}")
        spool.write(f'\n], "import": {json.dumps(batch and batch.number)}}}\n')
        spool.seek(0)
        shutil.copyfileobj(spool, sys.stdout)


def print_summary(
    problem_set: ProblemSet,
    graded: Iterable[Graded],
    attention: list[ImportIssue],
    batch: RunningImport | None,
) -> None:
    summary = summarise(graded)
    again = f" ({summary.stored_before:,} stored before)" if summary.stored_before else ""
    lines = [f"Graded {counted(summary.graded, 'submission')}{again}."]
    lines.append(
        f"This is import {batch.number}." if batch else "This is a dry run: nothing was stored."
    )
    if summary.untouched:
        lines.append(f"Passed over {counted(summary.untouched, 'submission')} with no answers.")
    if summary.mean is not None:
        without = ", without provisional grades" if summary.provisional else ""
        lines.append(f"Mean grade: {summary.mean:.2f} of {problem_set.max_points:g}{without}.")
    if counts := summary.mistakes.most_common(5):
        commonest = ", ".join(f"{name} ({count:,})" for name, count in counts)
        lines.append(f"Commonest mistakes: {commonest}.")
    if summary.pending and batch:
        lines.append(f"Written answers await you: treegrade review {problem_set.id}")
    if attention:
        lines += ["", f"Needs attention ({len(attention):,}):"]
        lines += [f"  {entry.path}: {entry.reason}" for entry in attention]
    click.echo(printable("\n".join(lines)))
