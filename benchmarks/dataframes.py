"""A pandas lab beside pytest, on the very same cases: `python -m benchmarks.dataframes`.

Our time is that of the whole `treegrade grade` command. pytest gets one process for each student.
"""

import statistics
import sys
import tempfile
from pathlib import Path

import click

from benchmarks import peers
from benchmarks.assignment import Submission, Variant, student_id
from benchmarks.commands import SET
from benchmarks.grading import our_pace, peer_pace
from exercises.tasks.cases import Case
from grader.course.course import Course
from grader.course.problem_sets.code_items import code_items
from grader.course.problem_sets.loading import load_set

TARGET_RATIO = 10

ITEMS = """item = [
  { id = "q1", kind = "code", task = "entropy", call = "entropia(df, target)" },
  { id = "q2", kind = "code", task = "information_gain", call = "ganho(df, target, attribute)" },
]"""
_ENTROPY = """\
import numpy as np
import pandas as pd


def entropia(df, coluna):
"""
SOLUTIONS = {
    "on columns": _ENTROPY
    + """\
    return h(df[coluna].to_numpy())


def h(y):
    p = np.unique(y, return_counts=True)[1] / len(y)
    return -(p * np.log2(p)).sum()


def ganho(df, classe, atributo):
    x, y = df[atributo].to_numpy(), df[classe].to_numpy()
    partes = [y[x == valor] for valor in set(x)]
    return entropia(df, classe) - sum(len(p) / len(df) * h(p) for p in partes)
""",
    "on frames": _ENTROPY
    + """\
    p = df[coluna].value_counts(normalize=True)
    return -(p * np.log2(p)).sum()


def ganho(df, classe, atributo):
    partes = [df[df[atributo] == valor] for valor in df[atributo].unique()]
    return entropia(df, classe) - sum(len(p) / len(df) * entropia(p, classe) for p in partes)
""",
}
"""Two ways to write the lab. A DataFrame for each child makes the second five times slower."""
RIGHT = Variant(points=2, passes=2)
WRONG = {
    2: Variant("np.log2(", "np.log(", points=1, passes=0),
    5: Variant("len(p) / len(df) *", "1 / len(partes) *", points=1, passes=1),
    8: Variant("entropia(df, classe) - ", "", points=1, passes=1),
}
"""By the last digit of the student's number."""


def lab_class(solution: str, size: int) -> list[Submission]:
    """That many submissions; every ten in a row hold the same three faults."""
    return [Submission(student_id(k), WRONG.get(k % 10, RIGHT), solution) for k in range(size)]


def _tests(function: str, cases: list[Case]) -> str:
    """The body of a pytest test that builds each case's DataFrame, and calls the function."""
    plain = [
        (
            case.sample.columns | {case.sample.target: case.sample.labels},
            case.args[1:],
            case.expected,
        )
        for case in cases
    ]
    return (
        "    import pandas\n"
        f"    for columns, names, expected in {plain!r}:\n"
        f"        got = solution.{function}(pandas.DataFrame(columns), *names)\n"
        "        assert abs(got - expected) <= 0.002\n"
    )


def ratio_of_a_round(solution: str, size: int, sample: int, jobs: int) -> float:
    """Time both graders, print their rates, and give ours over pytest's."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        ours = our_pace(folder, lab_class(solution, size), jobs, ITEMS)
        with Course(folder / "course") as course:
            asked = code_items(course, load_set(course, SET)).values()
        tests = {one.part.id: _tests(one.part.id, list(one.pools.hidden)) for one in asked}
        theirs = peer_pace(
            peers.pytest(folder / "tests", tests), folder, lab_class(solution, sample), jobs
        )
    for name, pace in {"treegrade": ours, "pytest": theirs}.items():
        print(f"{name:10} {pace.per_second:6.1f} a second  {pace.cpu_ms_each:6.1f} ms of CPU each")
    print(f"ratio      {ours.per_second / theirs.per_second:6.1f}\n", flush=True)
    return ours.per_second / theirs.per_second


@click.command(help=__doc__)
@click.option("--size", type=click.IntRange(10), default=300, help="Submissions for treegrade.")
@click.option("--sample", type=click.IntRange(10), default=20, help="Submissions for pytest.")
@click.option("--jobs", type=click.IntRange(1), default=2)
@click.option("--rounds", type=click.IntRange(1), default=3, help="A machine's speed drifts.")
def main(size: int, sample: int, jobs: int, rounds: int) -> None:
    """Print each round and each style's median ratio; fail if one misses the target."""
    ratios = []
    for style, code in SOLUTIONS.items():
        found = [ratio_of_a_round(code, size, sample, jobs) for _ in range(rounds)]
        ratios.append(statistics.median(found))
        print(f"{style}: median ratio {ratios[-1]:.1f} (target: at least {TARGET_RATIO})\n")
    sys.exit(min(ratios) < TARGET_RATIO)


if __name__ == "__main__":
    main()
