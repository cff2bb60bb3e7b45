"""The terminal dialogue of `quiz` and `practice`: show a problem and ask for its answers."""

import io
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import click
from rich.rule import Rule

from exercises.library import Library
from exercises.parts import Code, Part, Tree, Written
from exercises.problem import Problem
from exercises.refusal import Refusal
from exercises.text import Language, Text, fold
from grader.cli.results import print_marks
from grader.cli.terminal import console, printable, styled
from grader.course.practice.store import Learner, lone_learner, record
from grader.course.practice.topics import Exercise
from grader.decoding import decode
from grader.marking.code.local_check import mark_locally, read_files
from grader.marking.code.marker import CodeItem
from grader.marking.marks import PartMark, Unreadable
from grader.marking.parse_answer import parse_typed
from grader.marking.typed import mark_typed
from grader.render.answer_sheet import how_to_answer
from grader.render.problems import Block
from grader.render.terminal import problem_text, wrap
from grader.sandbox.limits import Limits
from grader.translation import translator

_ = translator("study")

MAX_WIDTH = 100
# Commands at a prompt, in both languages. None is a single letter, which could be an answer.
_WORDS = {
    "hint": ("hint", "dica", "?"),
    "solution": ("solution", "solucao"),
    "skip": ("skip", "pular"),
    "quit": ("quit", "exit", "sair"),
}

Answered = tuple[dict[str, str], tuple[PartMark, ...]]
"""What was typed for each part, and the marks."""


class Skipped(Exception):
    """The learner wants another problem."""


class GaveUp(Exception):
    """The learner wants the solution."""


def personal_learner() -> AbstractContextManager[Learner]:
    """Open the personal practice record, `practice.db`, of the user who runs the command."""
    return lone_learner(Path(os.environ.get("TREEGRADE_HOME") or click.get_app_dir("treegrade")))


@contextmanager
def until_leaving() -> Iterator[None]:
    """Run a session that ends quietly, with no error, on end of input, Ctrl-C or `quit`."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    if sys.stdin.isatty():
        with suppress(ImportError):  # Windows has line editing of its own
            import readline  # noqa: F401 (importing it gives `input` the arrow keys)
    with suppress(EOFError, KeyboardInterrupt):
        yield
    click.echo()


@dataclass(frozen=True)
class Dialogue:
    """Prints problems and reads a learner's answers, in one language."""

    library: Library
    lang: Language

    def say(self, text: Text, style: str = "") -> None:
        console().print(styled(wrap(text.to(self.lang), _width()), style), soft_wrap=True)

    def explain_words(self) -> None:
        self.say(_("In place of an answer you may type: hint, solution, skip or quit."), "dim")

    def point_to_lessons(self) -> None:
        self.say(
            _("Each § has a short lesson with a worked example: run `treegrade practice --web`.")
        )

    def heading(self, title: Text) -> None:
        click.echo()
        rule = Rule(styled(title.to(self.lang), "bold"), align="left", style="dim")
        console().print(rule, width=_width())

    def show(self, problem: Problem, block: Block, title: Text | None = None) -> None:
        click.echo()
        if title:
            self.say(title, "bold cyan")
        click.echo(printable(problem_text(problem, self.library, self.lang, block, _width())))
        click.echo()

    def pause(self) -> None:
        """Let a person finish reading before the next problem scrolls it away."""
        prompt = _("Press Enter to go on.").to(self.lang) + " "
        if sys.stdin.isatty() and fold(_read(prompt)) in _WORDS["quit"]:
            raise EOFError

    def attempt(self, learner: Learner, exercise: Exercise, kept: Mapping[str, str]) -> Answered:
        """Ask for each part not `kept` from an earlier try, then mark, record and give feedback."""
        parts = exercise.problem.parts
        try:
            typed, marks = self._answer(exercise.problem, kept)
        except GaveUp:
            record(learner, exercise, {}, mark_typed(parts, {}))
            raise
        record(learner, exercise, typed, marks)
        click.echo()
        print_marks(parts, marks, self.library.mistakes, self.lang, released=False)
        return typed, marks

    def _answer(self, problem: Problem, kept: Mapping[str, str]) -> Answered:
        if isinstance(first := problem.parts[0], Code):
            return self._code(problem, first)
        typed = dict(kept)
        for part in problem.parts:
            while part.id not in typed:
                text = self._ask(problem, part)
                if isinstance(
                    fault := parse_typed([part], {part.id: text}).get(part.id), Unreadable
                ):
                    self.say(fault.text, "yellow")
                else:
                    typed[part.id] = text
        return typed, mark_typed(problem.parts, typed)

    def _code(self, problem: Problem, part: Code) -> Answered:
        while True:
            # A file dragged into the terminal arrives in quotes, or with its spaces escaped.
            name = self._ask(problem, part).strip("\"'").replace("\\ ", " ")
            try:
                return {part.id: name}, _mark_file(name, part)
            except Refusal as refusal:
                self.say(refusal.text, "yellow")

    def _ask(self, problem: Problem, part: Part) -> str:
        prompt = printable(_prompt(part).to(self.lang))
        if not isinstance(part, Tree | Written):
            return self._line(problem, f"{prompt}: ", required=True).strip()
        self.say(_("{prompt}. End with an empty line.", prompt=prompt))
        lines = [self._line(problem, "  > ", required=True)]
        with suppress(_EndOfInput):
            while line := self._line(problem, "  > ", required=False):
                lines.append(line)
        return "\n".join(lines)

    def _line(self, problem: Problem, prompt: str, *, required: bool) -> str:
        while True:
            line = _read(prompt)
            match next((word for word, ways in _WORDS.items() if fold(line) in ways), None):
                case "hint":
                    self.show(problem, "hint", _("Hint"))
                case "solution":
                    raise GaveUp
                case "skip":
                    raise Skipped
                case "quit":
                    raise EOFError
                case _ if line or not required:
                    return line
                case _:
                    self.explain_words()


class _EndOfInput(EOFError):
    """The end of stdin. Unlike `quit`, it lets a multi-line answer be marked before exiting."""


def _read(prompt: str) -> str:
    try:
        line = input(prompt) if sys.stdin.isatty() else _read_piped(prompt)
    except EOFError:
        raise _EndOfInput from None
    return line.rstrip()  # a tree's indentation counts


def _read_piped(prompt: str) -> str:
    """A pipe may hold any encoding, whatever the system's. It is echoed, as a terminal would."""
    click.echo(prompt, nl=False)
    if not (data := sys.stdin.buffer.readline()):
        raise EOFError
    click.echo(printable(line := decode(data).rstrip("\r\n")))
    return line


def _prompt(part: Part) -> Text:
    if isinstance(part, Code):
        return _("File that defines {function}", function=part.id)
    advice = how_to_answer(part)
    return _("{label} ({advice})", label=part.label, advice=advice) if advice else part.label


def _mark_file(name: str, part: Code) -> tuple[PartMark, ...]:
    try:
        path = Path(name).expanduser()
        files = read_files([path]).all if path.is_file() else None
    except (OSError, RuntimeError):  # `expanduser` raises RuntimeError for an unknown user
        files = None
    if files is None:
        raise Refusal(_("There is no file {name} that can be read.", name=name))
    marks = tuple(mark_locally([CodeItem(part)], files, Limits()))
    if marks[0].verdict == "blank" and marks[0].failure:
        raise Refusal(_("{name} does not define {function}.", name=name, function=part.id))
    if marks[0].verdict in ("unreadable", "error") and marks[0].note:
        raise Refusal(marks[0].note)
    return marks


def _width() -> int:
    return min(console().width, MAX_WIDTH)
