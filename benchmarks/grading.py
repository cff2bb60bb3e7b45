"""Grading code beside check50 and pytest: `python -m benchmarks.grading --check50 DIR`.

Our time is that of the whole `treegrade grade` command: start-up, sandbox, diagnosis and storage.
DIR is the `bin` folder of an environment that holds check50, which needs one of its own.
"""

import json
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import click

from benchmarks import peers
from benchmarks.assignment import ITEMS, Submission, synthetic_class
from benchmarks.commands import ENVIRONMENT, SET, make_course, treegrade

TARGET_RATIO = 1 if ENVIRONMENT.get("TREEGRADE_SANDBOX") == "wasm" else 20


@dataclass(frozen=True)
class Pace:
    """How fast a grader went. Other work on the machine disturbs the CPU time far less."""

    per_second: float
    cpu_ms_each: float


class Stopwatch:
    """Times the commands that run from now on, with all the processes that they wait for."""

    def __init__(self) -> None:
        self._wall, self._cpu = time.perf_counter(), _cpu_seconds()

    def pace(self, count: int) -> Pace:
        """The pace of grading so many submissions in the time until now."""
        wall, cpu = time.perf_counter() - self._wall, _cpu_seconds() - self._cpu
        return Pace(count / wall, 1000 * cpu / count)


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def our_pace(
    folder: Path, submissions: Sequence[Submission], jobs: int, items: str = ITEMS
) -> Pace:
    """The pace of the whole `treegrade grade` command."""
    course = make_course(folder / "course", items, len(submissions))
    treegrade(course, "generate", SET, "--out", folder / "handouts")
    _hand_in(folder / "treegrade", submissions)

    stopwatch = Stopwatch()
    output = treegrade(course, "grade", SET, folder / "treegrade", f"--jobs={jobs}", "--json")
    pace = stopwatch.pace(len(submissions))

    marks = {result["student"]: result["points"] for result in json.loads(output)["results"]}
    _confirm("treegrade", marks, {s.student: s.variant.points for s in submissions})
    return pace


def peer_pace(peer: peers.Peer, folder: Path, submissions: Sequence[Submission], jobs: int) -> Pace:
    """The pace of a peer, after one run that fills its caches."""

    def grade(home: Path) -> None:
        subprocess.run(peer.command, cwd=home, env=ENVIRONMENT, capture_output=True, check=False)

    homes = _hand_in(folder / peer.name, submissions)
    grade(*_hand_in(folder / f"{peer.name}-first", submissions[:1]))
    stopwatch = Stopwatch()
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(grade, homes))
    pace = stopwatch.pace(len(submissions))

    marks = {h.name: peer.passes((h / peers.REPORT).read_text(encoding="utf-8")) for h in homes}
    _confirm(peer.name, dict(marks), {s.student: s.variant.passes for s in submissions})
    return pace


def _hand_in(folder: Path, submissions: Sequence[Submission]) -> list[Path]:
    homes = [folder / submission.student for submission in submissions]
    for home, submission in zip(homes, submissions, strict=True):
        home.mkdir(parents=True)
        (home / "solution.py").write_text(submission.code, encoding="utf-8")
    return homes


def _confirm(grader: str, marks: dict[str, float], expected: dict[str, float]) -> None:
    for student, points in expected.items():
        if marks.get(student) != points:
            raise click.ClickException(
                f"{grader} gave {student} {marks.get(student)}, not {points}"
            )


def ratio_of_a_round(check50: Path, size: int, sample: int, jobs: int) -> float:
    """Time the three graders, print their rates, and give ours over the faster peer's."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        others = peers.check50(folder / "checks", check50.parent), peers.pytest(folder / "tests")
        theirs = {p.name: peer_pace(p, folder, synthetic_class(sample), jobs) for p in others}
        ours = our_pace(folder, synthetic_class(size), jobs)
    for name, pace in {"treegrade": ours, **theirs}.items():
        print(f"{name:10} {pace.per_second:6.1f} a second  {pace.cpu_ms_each:6.1f} ms of CPU each")
    ratio = ours.per_second / max(pace.per_second for pace in theirs.values())
    print(f"ratio      {ratio:6.1f}\n", flush=True)
    return ratio


@click.command(help=__doc__)
@click.option("--check50", "programs", metavar="DIR", help="By default it is looked for on PATH.")
@click.option("--size", type=click.IntRange(10), default=1000, help="Submissions for treegrade.")
@click.option("--sample", type=click.IntRange(10), default=40, help="Submissions for each peer.")
@click.option("--jobs", type=click.IntRange(1), default=2)
@click.option("--rounds", type=click.IntRange(1), default=3, help="A machine's speed drifts.")
def main(programs: str | None, size: int, sample: int, jobs: int, rounds: int) -> None:
    """Print each round and the median ratio; fail if that misses the target."""
    if not (found := shutil.which("check50", path=programs)):
        raise click.UsageError("check50 was not found. Install it, and name its bin folder.")
    print(f"Grading {size:,} submissions, and {sample:,} for each peer, with {jobs} jobs\n")
    check50 = Path(found).absolute()
    ratio = statistics.median(ratio_of_a_round(check50, size, sample, jobs) for _ in range(rounds))
    print(f"median ratio {ratio:.1f} (target: at least {TARGET_RATIO})")
    sys.exit(ratio < TARGET_RATIO)


if __name__ == "__main__":
    main()
