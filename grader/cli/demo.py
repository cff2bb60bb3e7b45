import io
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, nullcontext, redirect_stdout
from pathlib import Path

import click
from rich.console import Group
from rich.panel import Panel
from rich.table import Table

from exercises.text import Language
from grader.cli.invocation import Invocation, with_invocation
from grader.cli.terminal import console, notice, styled
from grader.course.course import Course
from grader.course.demo import folder as files
from grader.course.demo import synthetic_class as synthetic
from grader.course.demo.synthetic_class import LAB, SET
from grader.course.people.roster import whole_class
from grader.course.problem_sets.loading import load_set
from grader.course.reports.class_report import class_report
from grader.render.report_data import Report
from grader.sandbox.runner import why_own_code_is_unconfined
from grader.shell import command_line

WIDTH = 88
SITE = "http://127.0.0.1:8000"


@click.command("demo")
@click.argument(
    "folder", metavar="[DIR]", type=click.Path(path_type=Path), default="treegrade-demo"
)
@with_invocation
def command(invocation: Invocation, folder: Path) -> None:
    """Build a course with a synthetic class of 30, grade it, and show the results.

    DIR is treegrade-demo by default. It must be new, empty, or the folder of an earlier demo.

    \b
    Example:
      treegrade demo
      treegrade demo turma --lang pt-BR
    """
    lang = invocation.choose_language()
    if aside := files.clear_folder(folder):
        notice(f"The earlier demo had been changed, so it is kept in {aside}.")
    _show("cd", str(folder))
    with chdir(folder), _without("TREEGRADE_DATABASE"), _without("TREEGRADE_COURSE"):
        report = _run_course(lang)
    files.seal_folder(folder)
    _print_summary(report, folder, lang)


def _run_course(lang: Language) -> Report:
    _run("init", ".", "--lang", lang, quiet=True)
    synthetic.write_roster_and_sets(Path(), lang)
    _run("roster", "import", synthetic.ROSTER)
    _run("generate", SET, "--out", files.HANDOUTS)
    with Course(Path()) as course:
        synthetic.write_submissions(course)
    _comment("The synthetic class answers on paper and in Python.")
    unconfined = []
    if reason := why_own_code_is_unconfined():
        _comment(f"No sandbox here ({reason}). The code is our own, so it runs without one.")
        unconfined = ["--no-sandbox"]
    _run("grade", SET, synthetic.FIRST_BATCH, *unconfined)
    _comment("A few students try again.")
    _run("grade", SET, synthetic.SECOND_BATCH, *unconfined)
    _comment("A lab in the instructor's own signatures, which the class fills in as notebooks.")
    _run("generate", LAB, "--format", "notebook", "--out", synthetic.NOTEBOOKS)
    with Course(Path()) as course:
        synthetic.fill_in_notebooks(course)
    _run("grade", LAB, synthetic.NOTEBOOKS, *unconfined)
    _comment("The results of the problem set.")
    _run("grades", SET, "--out", files.GRADEBOOK)
    _run("release", SET)
    _run("feedback", SET, "--out", files.FEEDBACK)
    _run("report", SET, "--out", files.REPORT)
    with Course(Path()) as course:
        return class_report(course, load_set(course, SET), whole_class(course))


def _run(*args: str, quiet: bool = False) -> None:
    """Print a treegrade command and run it in this process, which saves starting Python again."""
    _show("treegrade", *args)
    root = click.get_current_context().find_root().command
    with redirect_stdout(io.StringIO()) if quiet else nullcontext():
        root.main(args, "treegrade", standalone_mode=False)


def _show(*words: str) -> None:
    console().print(styled("$", "dim"), styled(command_line(words), "bold cyan"), soft_wrap=True)


def _comment(text: str) -> None:
    console().print(styled(f"\n# {text}", "dim"), soft_wrap=True)


@contextmanager
def _without(variable: str) -> Iterator[None]:
    value = os.environ.pop(variable, None)
    try:
        yield
    finally:
        if value is not None:
            os.environ[variable] = value


def _print_summary(report: Report, folder: Path, lang: Language) -> None:
    out = console()
    out.print()
    out.print(Panel(_findings(report, lang), title=report.title, padding=(1, 2), width=WIDTH))
    student = f"{synthetic.STUCK[0]:03}"
    pages = {
        "The class report": folder / files.REPORT,
        "A student's feedback": folder / files.FEEDBACK / f"{student}.html",
        "Their problems": folder / files.HANDOUTS / student / "problems.html",
        "Their lab notebook": folder / synthetic.NOTEBOOKS / student / f"{LAB}.ipynb",
        "The gradebook": folder / files.GRADEBOOK,
    }
    out.print(styled("\nOpen these files:", "bold"))
    for label, path in pages.items():
        out.print(styled(f"  {label:22}"), styled(str(path), "cyan"), soft_wrap=True)
    unset = ["env", "-u", "TREEGRADE_DATABASE"] if "TREEGRADE_DATABASE" in os.environ else []
    if unset and sys.platform == "win32":  # which has no `env`
        out.print(styled("\nUnset TREEGRADE_DATABASE before the commands below."))
        unset = []
    inside = command_line([*unset, _program(), "--course", str(folder)])
    steps = {
        "Or open the course in a browser; this prints the instructor's link:": "serve",
        "And this prints a student's:": f"roster links --student {student} --base-url {SITE}",
    }
    for label, rest in steps.items():
        out.print(styled(f"\n{label}", "bold"))
        out.print(styled(f"  {inside} {rest}", "cyan"), soft_wrap=True)


def _program() -> str:
    """The command that starts treegrade: its path if it is not on PATH, as with `make demo`."""
    started = Path(sys.argv[0]).stem == "treegrade"
    on_path = shutil.which("treegrade") and "UV" not in os.environ  # uvx adds it for one run only
    return sys.argv[0] if started and not on_path else "treegrade"


def _findings(report: Report, lang: Language) -> Group:
    spread, commonest = report.spread, report.mistakes[:5]
    bars = Table.grid(padding=(0, 2))
    for each in commonest:
        bar = styled("■" * each.students, "yellow").append(f" {each.students}", "bold")
        cited = f"§{each.mistake.section}" if each.mistake.section else ""
        bars.add_row(each.mistake.name, styled(cited, "dim"), bar)
    shown = next(each for each in report.mistakes if each.mistake.name == "unweighted-mean")
    part, mark = next(
        (part, mark)
        for part, mark in zip(shown.example.problem.parts, shown.example.marks, strict=True)
        if shown.mistake.name in mark.mistakes
    )
    typed = f"{mark.read.to(lang)}, not {part.answer.to(lang)}" if mark.read else ""
    return Group(
        f"{spread.n} of {report.enrolled} students graded, with a mean of {spread.mean:.1f} out "
        f"of {report.max_points:g}.",
        f"Missing: {len(report.missing)} · Provisional: {len(report.provisional)} · "
        f"Stuck: {len(report.stuck)} · Fits a classmate's variant: {len(report.suspected_copies)}",
        styled("\nThe commonest mistakes, in students", "bold"),
        bars,
        styled(f"\nA wrong answer is told why ({shown.mistake.name})", "bold"),
        styled("✗ ", "red") + styled(f"{part.label.to(lang)}: {typed}", "default"),
        styled(shown.mistake.explanation.to(lang), "italic"),
    )
