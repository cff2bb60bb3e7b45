"""Tables and pinned problems that these tests share."""

import csv

from exercises.library import load_library
from exercises.problem import recipe
from grader.marking.typed import mark_typed
from tests.commands import ROOT

LIBRARY = load_library()
TENNIS_FILE = ROOT / "tests/data/play-tennis.csv"
_HEADER, *_ROWS = csv.reader(TENNIS_FILE.read_text(encoding="utf-8").splitlines())
TENNIS = {"columns": _HEADER, "rows": _ROWS}
TENNIS_RULES = """\
outlook = overcast -> yes
outlook = rain & wind = strong -> no
outlook = rain & wind = weak -> yes
outlook = sunny & humidity = high -> no
outlook = sunny & humidity = normal -> yes"""
AGES = {
    "columns": ["faixa etária", "região", "compra"],
    "rows": [
        [20, "São Paulo", "não"],
        [31.5, "Ceará", "não"],
        [35, "São Paulo", "não"],
        [36, "Ceará", "sim"],
        [50, "São Paulo", "sim"],
    ],
}


def pinned(kind, table, **data):
    return recipe(LIBRARY.kind(kind), {}, {"table": table, **data}).draw(0)


def drawn(kind, count, **options):
    return list(map(recipe(LIBRARY.kind(kind), options).draw, range(count)))


def marks(problem, **typed):
    return {mark.id: mark for mark in mark_typed(problem.parts, typed)}


def mark(table, rules, **data):
    return marks(pinned("tree", table, **data), tree=rules)["tree"]
