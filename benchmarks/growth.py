"""Growth with the class: `python -m benchmarks.growth [SIZE...]`, by default 500, 5000 and 50000.

The real commands issue a set, grade it and report on it. CPU time and memory count a command with
all its workers. They are read from /proc, so this runs on Linux only.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from random import Random

import click

from benchmarks.assignment import FUNCTIONS, SOLUTION, synthetic_class
from benchmarks.grading import ENVIRONMENT, treegrade
from exercises.parts import Code, Number
from grader.course.course import Course
from grader.course.papers import named_papers
from grader.course.roster import whole_class
from grader.course.sets import load_set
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
CODE = "".join(f'[[item]]\nid = "{task}"\nkind = "code"\ntask = "{task}"\n' for task in FUNCTIONS)
ONE_IN = 10
"""One student in so many sends code, one has a wrong method, and one types stray numbers."""


@dataclass(frozen=True)
class Cost:
    """What a command took. `own_cpu` leaves out its workers."""

    seconds: float
    cpu: float
    own_cpu: float
    mb: float


def measure(folder: Path, *arguments: str | Path) -> Cost:
    """Run a command on the course in `folder`, where its output goes to `printed`."""
    command = [sys.executable, "-m", "grader", "--course", str(folder), *map(str, arguments)]
    start, peak = time.perf_counter(), 0.0
    with (
        (folder / "printed").open("wb") as printed,
        subprocess.Popen(command, env=ENVIRONMENT, stdout=printed) as process,
    ):
        # A process keeps its own CPU time apart from its children's until it is reaped.
        while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            peak = max(peak, _peak_mb(process.pid))
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        fields = Path(f"/proc/{process.pid}/stat").read_bytes().rpartition(b")")[2].split()
    if process.returncode:
        raise click.ClickException(f"{arguments[0]} failed")
    times = [int(ticks) / os.sysconf("SC_CLK_TCK") for ticks in fields[11:15]]
    return Cost(seconds, sum(times), sum(times[:2]), peak)


def _peak_mb(pid: int) -> float:
    """The sum of the peaks of a process and its living descendants, which errs on the high side."""
    with suppress(OSError, IndexError):  # a process may end while it is being read
        kib = int(Path(f"/proc/{pid}/status").read_bytes().split(b"VmHWM:")[1].split()[0])
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        children = [int(child) for path in lists for child in path.read_bytes().split()]
        return kib * 1024 / 1e6 + sum(map(_peak_mb, children))
    return 0


def make_course(folder: Path, items: str, size: int) -> None:
    """A course with the set `hw` and that many students."""
    treegrade("init", folder, "--lang", "en")
    (folder / "sets/hw.toml").write_text(items, encoding="utf-8")
    rows = "".join(f"s{k:05},Student {k:05},s{k:05}@example.edu\n" for k in range(size))
    (folder / "roster.csv").write_text(f"id,name,email\n{rows}", encoding="utf-8")
    treegrade("--course", folder, "roster", "import", folder / "roster.csv")


def hand_in(folder: Path) -> None:
    """Write each student's answers to their own problems."""
    with Course(folder) as course:
        papers = named_papers(course, load_set(course, "hw"), whole_class(course))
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
    costs = {"generate": measure(folder, "generate", "hw", "--out", folder / "handouts")}
    shutil.rmtree(folder / "handouts")
    hand_in(folder)
    costs["grade"] = measure(folder, "grade", "hw", folder / "sent", f"--jobs={jobs}", "--json")
    costs["grades"] = measure(folder, "grades", "hw", "--json")
    points = [row["points"] for row in json.loads((folder / "printed").read_bytes())]
    if any(points[k] != 4 + (k % ONE_IN == 0) for k in range(size) if k % ONE_IN not in (1, 2)):
        raise click.ClickException("right answers did not get their points")
    costs["report"] = measure(folder, "report", "hw")
    shutil.rmtree(folder)
    return costs


def code_cost(scratch: Path, *options: str) -> tuple[float, float]:
    """Seconds of CPU that one more submission of four functions costs: ours, and the workers'."""
    costs = []
    for size in CODE_SIZES:
        make_course(folder := scratch / "code", CODE, size)
        (folder / "sent").mkdir()
        for each in synthetic_class(size):
            (folder / f"sent/{each.student}.py").write_text(each.code, encoding="utf-8")
        costs.append(measure(folder, "grade", "hw", folder / "sent", *options))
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
    for settings in (os.environ, ENVIRONMENT):  # never fill somebody's real database
        settings.pop("TREEGRADE_DATABASE", None)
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
