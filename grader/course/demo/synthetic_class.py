"""A synthetic class for the demo. Its errors come from the problems' own wrong methods."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from random import Random

from exercises.parts import Choice, Code, Number, Part, Threshold, Tree, letters
from exercises.rules import write_rules
from exercises.text import Language, Text, decimal, plain
from grader.course.course import Course
from grader.course.people.roster import whole_class
from grader.course.problem_sets.loading import load_set
from grader.course.problem_sets.variants import named_papers
from grader.render.paper import Paper
from reference.builder import grow
from reference.settings import Settings
from reference.table import Table
from reference.tree import Leaf

SET, LAB, SIZE = "hw1", "lab1", 30
ROSTER, FIRST_BATCH, SECOND_BATCH = "class.csv", "submissions", "resubmissions"
NOTEBOOKS = "notebooks"

# Who does what, by their numbers on the roster.
ABSENT, UNREADABLE, STRAY_FILE, COPIER, COPIED = 17, 9, 22, 26, 1
LEARNER, STUCK = 8, (5, 20)

_TITLE = Text("Problem set 1: choosing a split", "Lista 1: como escolher uma divisão")
_ITEMS = """\
attempts = 3

item = [
  { id = "q1", kind = "entropy" },
  { id = "q2", kind = "gini" },
  { id = "q3", kind = "gain", points = 2 },
  { id = "q4", kind = "best-attribute" },
  { id = "q5", kind = "threshold" },
  { id = "q6", kind = "tree", points = 2 },
  { id = "q7", kind = "review", question = "gain-meaning" },
  { id = "q8", kind = "code", task = "entropy" },
  { id = "q9", kind = "code", task = "information_gain", points = 2 },
]
"""
_OPEN_TITLE = Text("Problem set 2: the rest of the chapter", "Lista 2: o restante do capítulo")
_OPEN_ITEMS = """\
attempts = 3

item = [
  { id = "q1", kind = "purity" },
  { id = "q2", kind = "gain", criterion = "gini", points = 2 },
  { id = "q3", kind = "criteria" },
  { id = "q4", kind = "tree", points = 2 },
  { id = "q5", kind = "greedy-trap" },
  { id = "q6", kind = "many-values" },
  { id = "q7", kind = "regression" },
  { id = "q8", kind = "stopping" },
  { id = "q9", kind = "review", question = "why-greedy", form = "written" },
  { id = "q10", kind = "code", task = "gini" },
]
"""
"""A set that nobody has begun, for whoever tries the site."""

_LAB_TITLE = Text("Lab 1: a split in numpy", "Laboratório 1: uma divisão com numpy")
_LAB_ITEMS = """
[[item]]
id = "q1"
kind = "code"
task = "entropy"
call = "compute_entropy(y)"
classes = 2

[[item]]
id = "q2"
kind = "code"
task = "information_gain"
call = "compute_gain(X, y, indices, feature)"
classes = 2
features = "binary"
"""

_HABITS = {
    "unweighted-mean": (2, 5, 8, 11, 15, 20, 24, 29),
    "natural-log": (5, 7, 14, 19, 27),
    "missing-one-minus": (5, 11, 13, 20),
    "log-of-zero": (3, 8, 12, 18, 24, 28),
    "no-subtraction": (13, 23),
    "log10": (20,),
    "half-gini": (7, 30),
    "sign": (16,),
}
_BUGS = {
    "natural-log": ("math.log2", "math.log"),
    "log10": ("math.log2", "math.log10"),
    "sign": ("-sum(", "sum("),
    "log-of-zero": (" if c > 0", ""),
    "unweighted-mean": ("sum(child) / sum(parent) *", "1 / len(children) *"),
    "no-subtraction": ("impurity(parent) - weighted", "weighted"),
}
"""How each mistake looks in code: a text replacement in the model solution."""


@dataclass(frozen=True)
class SyntheticStudent:
    """A student with wrong methods that they always use, and a chance of slipping elsewhere."""

    number: int
    habits: tuple[str, ...]
    care: float
    lang: Language

    def rng(self, *about: str) -> Random:
        """A random generator that gives the same values on every run and every attempt."""
        return Random(f"{self.number} {about}")


def write_roster_and_sets(folder: Path, lang: Language) -> None:
    rows = (f"{n:03},Student {n:02},student{n:02}@example.edu\n" for n in range(1, SIZE + 1))
    _write(folder / ROSTER, "id,name,email\n" + "".join(rows))
    _write(folder / "sets" / f"{SET}.toml", f'title = "{_TITLE.to(lang)}"\n{_ITEMS}')
    _write(folder / "sets" / "hw2.toml", f'title = "{_OPEN_TITLE.to(lang)}"\n{_OPEN_ITEMS}')
    _write(folder / "sets" / f"{LAB}.toml", f'title = "{_LAB_TITLE.to(lang)}"\n{_LAB_ITEMS}')


def write_submissions(course: Course) -> None:
    """Answer the issued problems: a batch of first attempts, and one of second attempts."""
    papers = list(named_papers(course, load_set(course, SET), whole_class(course)))
    lang = course.settings.language
    for number, paper in enumerate(papers, start=1):
        habits = _habits(number)
        care = 1.0 if number == COPIED else 0.9 - 0.22 * len(habits)
        learner = SyntheticStudent(number, habits, care, lang)
        first, second = (course.folder / b / f"{number:03}" for b in (FIRST_BATCH, SECOND_BATCH))
        if number == STRAY_FILE:
            _write(first / "timetable.ics", "BEGIN:VCALENDAR\nVERSION:2.0\nEND:VCALENDAR\n")
        elif number != ABSENT:
            _hand_in(first, learner, paper, papers[COPIED - 1])
        if number == LEARNER:
            _hand_in(second, replace(learner, habits=()), paper, paper)
        elif number in STUCK:
            _hand_in(second, replace(learner, habits=("one-term", "half-gini")), paper, paper)


def fill_in_notebooks(course: Course) -> None:
    """Write each student's functions into the stubs of the notebook that they were handed."""
    parts = [item.code for item in load_set(course, LAB).items]
    for path in sorted(course.folder.glob(f"{NOTEBOOKS}/*/{LAB}.ipynb")):
        notebook = json.loads(path.read_bytes())
        for cell, part in product(notebook["cells"], parts):
            if "".join(cell["source"]).startswith(f"def {part.id}("):
                cell["source"] = _function(_habits(int(path.parent.name)), part)
        _write(path, json.dumps(notebook, indent=1))


def _habits(number: int) -> tuple[str, ...]:
    return tuple(habit for habit, who in _HABITS.items() if number in who)


def _hand_in(folder: Path, learner: SyntheticStudent, paper: Paper, neighbour: Paper) -> None:
    lines, functions = [f"set = {paper.set}", f"student = {paper.student}"], []
    for question, theirs in zip(paper.questions, neighbour.questions, strict=True):
        parts = question.problem.parts
        if isinstance(parts[0], Code):
            functions.append(_function(learner.habits, parts[0]))
            continue
        typed = dict(_answers(learner, question.id, parts))
        if learner.number == COPIER and isinstance(parts[0], Number):
            typed = _copied(parts, theirs.problem.parts, learner.lang)
        if learner.number == UNREADABLE and question is paper.questions[0]:
            typed[parts[0].id] = typed[parts[0].id].replace("0", "O").replace("1", "l")
        lines += ["", f"[{question.id}]", *(f"{id} = {text}" for id, text in typed.items())]
    if learner.number % 6 == 0:  # a leftover test call, which loses no marks
        functions.append("print(entropy([int(n) for n in input().split()]))\n")
    _write(folder / "answers.txt", "\n".join(lines) + "\n")
    _write(folder / "solution.py", "import math\n\n\n" + "\n\n".join(functions))


def _copied(own: Sequence[Part], theirs: Sequence[Part], lang: Language) -> dict[str, str]:
    """A neighbour's right answers, matched by part id or, if the ids differ, by position."""
    keys = {part.id: part.answer.to(lang) for part in theirs}
    if own[0].id not in keys and len(own) == len(theirs):
        return dict(zip((part.id for part in own), keys.values(), strict=True))
    return {part.id: keys[part.id] for part in own if part.id in keys}


def _answers(
    learner: SyntheticStudent, item: str, parts: Sequence[Part]
) -> Iterator[tuple[str, str]]:
    """Each part's text. Later steps build on the student's own earlier values."""
    values: dict[str, float] = {}
    for part in parts:
        rng = learner.rng(item, part.id)
        slips, answer = rng.random() > learner.care, part.answer
        match part:
            case Number():
                values[part.id] = _number(learner, part, values)
                if slips and rng.random() < 0.15:
                    values[part.id] += rng.choice((0.02, 0.03, 0.1))
                answer = decimal(values[part.id])
            case Threshold():
                cuts = [cut for cut in part.cuts if cut.right != slips] or part.cuts
                cut = max(cuts, key=lambda cut: cut.gain)
                values[part.id], answer = cut.gain, plain(cut.middle)
            case Choice():
                answer = _choice(part, values, rng if slips else None)
            case Tree():
                answer = Text("\n{rules}", "\n{rules}").format(
                    rules=_wrong_tree(part, rng) if slips else answer
                )
        yield part.id, answer.to(learner.lang)


def _number(learner: SyntheticStudent, part: Number, values: dict[str, float]) -> float:
    for habit in learner.habits:
        if habit in part.slips:
            return sum(factor * values[id] for id, factor in part.slips[habit][0].items())
    if part.formula:
        return sum(factor * values[id] for id, factor in part.formula.items())
    return next((part.wrong[habit][0] for habit in learner.habits if habit in part.wrong), part.key)


def _choice(part: Choice, values: dict[str, float], rng: Random | None) -> Text:
    options = dict(zip(letters(part.options), part.options, strict=True))
    if all(option.score in values for option in part.options):
        return Text.same(max(options, key=lambda letter: values[options[letter].score]))
    wrong = [letter for letter, option in options.items() if not option.right]
    return Text.same(rng.choice(wrong)) if rng else part.answer


def _wrong_tree(part: Tree, rng: Random) -> Text:
    """A tree that stops at its first split, or that overlooks the best attribute."""
    stump = grow(Table(part.columns, part.rows), Settings(part.criterion, max_depth=1))
    if isinstance(stump, Leaf) or rng.random() < 0.4:
        return write_rules(stump, part.names)
    kept = [place for place, name in enumerate(part.columns) if name != stump.attribute]
    columns, *rows = ([row[place] for place in kept] for row in (part.columns, *part.rows))
    rest = Table(list(map(str, columns)), rows)
    return write_rules(grow(rest, Settings(part.criterion)), part.names)


def _function(habits: Sequence[str], part: Code) -> str:
    code = part.answer.en.removeprefix("import math").lstrip()
    for habit in habits:
        if habit in _BUGS:
            code = code.replace(*_BUGS[habit])
    return code


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
