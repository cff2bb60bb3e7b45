"""Growth with the class: `python -m benchmarks.growth [SIZE...]`, by default 500, 5000 and 50000.

The real commands issue a set, grade it and report on it. CPU time and memory count a command with
all its workers.
"""

import json
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from random import Random

import click

from benchmarks.assignment import ITEMS, SOLUTION, synthetic_class
from benchmarks.commands import SET, Cost, make_course, measure
from exercises.parts import Code, Number
from grader.course.course import Course
from grader.course.people.roster import whole_class
from grader.course.problem_sets.loading import load_set
from grader.course.problem_sets.variants import named_papers
from grader.render.paper import Paper

SIZES = (500, 5_000, 50_000)
TARGET_SLOWDOWN = 1.2
"""Of the time for each student: ten times the class may take twelve times as long."""
TARGET_MB = 500
CODE_SIZES = (100, 1_100)

MIXED = """\
item = [
    { id = "q1", kind = "entropy" },
    { id = "q2", kind = "gain", points = 2 },
    { id = "q3", kind = "review", question = "gain-meaning" },
    { id = "q4", kind = "code", task = "entropy" },
]
"""
ONE_IN = 10
"""One student in so many sends code, one has a wrong method, and one types stray numbers."""


def hand_in(folder: Path) -> None:
    """Write each student's answers to their own problems."""
    with Course(folder) as course:
        papers = named_papers(course, load_set(course, SET), whole_class(course))
        for number, paper in enumerate(papers):
            home = folder / "sent" / str(paper.student)
            home.mkdir(parents=True)
            (home / "answers.txt").write_text("\n".join(_sheet(paper, number)), encoding="utf-8")
            if number % ONE_IN == 0:
                (home / "solution.py").write_text(f"# {number}\n{SOLUTION}", encoding="utf-8")


def _sheet(paper: Paper, number: int) -> Iterator[str]:
    dice = Random(number)
    for question in paper.questions:
        if not isinstance(question.problem.parts[0], Code):
            yield f"[{question.id}]"
            for part in question.problem.parts:
                answer = part.answer.en
                if isinstance(part, Number) and number % ONE_IN == 1 and part.wrong:
                    answer = f"{next(iter(part.wrong.values()))[0]:.3f}"
                elif isinstance(part, Number) and number % ONE_IN == 2:
                    answer = f"{dice.random():.3f}"
                yield f"{part.id} = {answer}"


def class_costs(folder: Path, size: int, jobs: int) -> dict[str, Cost]:
    """The cost of each command for one class, whose grades are checked on the way."""
    make_course(folder, MIXED, size)
    costs = {"generate": measure(folder, "generate", SET, "--out", folder / "handouts")}
    shutil.rmtree(folder / "handouts")
    hand_in(folder)
    costs["grade"] = measure(folder, "grade", SET, folder / "sent", f"--jobs={jobs}", "--json")
    costs["grades"] = measure(folder, "grades", SET, "--json")
    points = [row["points"] for row in json.loads((folder / "printed").read_bytes())]
    if any(points[k] != 4 + (k % ONE_IN == 0) for k in range(size) if k % ONE_IN not in (1, 2)):
        raise click.ClickException("right answers did not get their points")
    costs["report"] = measure(folder, "report", SET)
    shutil.rmtree(folder)
    return costs


def code_cost(scratch: Path, *options: str) -> tuple[float, float]:
    """Seconds of CPU that one more submission of four functions costs: ours, and the workers'."""
    costs = []
    for size in CODE_SIZES:
        make_course(folder := scratch / "code", ITEMS, size)
        (folder / "sent").mkdir()
        for each in synthetic_class(size):
            (folder / f"sent/{each.student}.py").write_text(each.code, encoding="utf-8")
        costs.append(measure(folder, "grade", SET, folder / "sent", *options))
        shutil.rmtree(folder)
    (few, many), more = costs, CODE_SIZES[1] - CODE_SIZES[0]
    own = (many.own_cpu - few.own_cpu) / more
    return own, (many.cpu - few.cpu) / more - own


def _misses(costs: dict[int, dict[str, Cost]]) -> Iterator[str]:
    for size, commands in costs.items():
        for name, cost in commands.items():
            if cost.mb >= TARGET_MB:
                yield f"{name} needs {TARGET_MB} MB or more for {size:,} students"
    for small, large in pairwise(costs):
        for name, cost in costs[large].items():
            if cost.seconds / large > TARGET_SLOWDOWN * costs[small][name].seconds / small:
                yield f"{name} grows too fast from {small:,} to {large:,} students"


def _print_class(size: int, costs: dict[str, Cost], smaller: dict[str, Cost] | None) -> None:
    for name, cost in costs.items():
        line = f"{name:9}{size:9,}{cost.seconds:9.1f}{cost.cpu:9.1f}{cost.mb:9.0f}"
        if smaller:
            before = smaller[name]
            line += f"{cost.seconds / before.seconds:9.1f}{cost.cpu / before.cpu:9.1f}"
        print(line, flush=True)


def _print_ceiling(work: str, own: float, workers: float) -> None:
    print(
        f"{work:16}{1000 * own:5.2f} ms against the workers' {1000 * workers:5.2f} ms: "
        f"at most {1 / own:,.0f} submissions/s, which feeds {workers / own:.1f} workers"
    )


@click.command(help=__doc__)
@click.argument("sizes", metavar="[SIZE...]", type=click.IntRange(ONE_IN), nargs=-1)
@click.option("--jobs", type=click.IntRange(1), default=2, help="Local workers.")
@click.option("--scheduler", metavar="ADDRESS", help="Also measure dispatching to this cluster.")
def main(sizes: Sequence[int], jobs: int, scheduler: str | None) -> None:
    """Print each command's cost and the dispatcher's ceiling; fail if a target is missed."""
    costs: dict[int, dict[str, Cost]] = {}
    print("command   students   wall s    CPU s  peak MB   wall ×    CPU ×")
    with tempfile.TemporaryDirectory() as name:
        smaller = None
        for size in sorted(set(sizes or SIZES)):
            costs[size] = class_costs(Path(name, "class"), size, jobs)
            _print_class(size, costs[size], smaller)
            smaller = costs[size]
        print("\nThe dispatching process's own CPU time for a submission")
        grade = costs[size]["grade"]
        _print_ceiling("this class", grade.own_cpu / size, (grade.cpu - grade.own_cpu) / size)
        own, workers = code_cost(Path(name), f"--jobs={jobs}")
        _print_ceiling("four functions", own, workers)
        if scheduler:
            own, _ = code_cost(Path(name), f"--scheduler={scheduler}")
            _print_ceiling("on the cluster", own, workers)
    if misses := list(_misses(costs)):
        raise click.ClickException("\n".join(misses))


if __name__ == "__main__":
    main()
