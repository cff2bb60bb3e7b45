"""Runs the real commands on a synthetic course, and measures them. Linux only: it reads /proc."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import click

from benchmarks.assignment import student_id

SET = "hw"
COMMAND = sys.executable, "-m", "grader"

os.environ.pop("TREEGRADE_DATABASE", None)  # never fill somebody's real database
# Each program runs as if installed: with cached bytecode, and without other projects' plug-ins.
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"},
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "CHECK50_WORKERS": "1",  # so that --jobs alone sets how much runs at once
}


def treegrade(folder: Path, *arguments: str | Path) -> bytes:
    """Run a command on the course in `folder`, and give what it printed."""
    command = [*COMMAND, "--course", str(folder), *map(str, arguments)]
    return subprocess.run(command, env=ENVIRONMENT, stdout=subprocess.PIPE, check=True).stdout


def make_course(folder: Path, items: str, size: int, lang: str = "en") -> Path:
    """A course with these items in the set `SET`, and that many students."""
    treegrade(folder, "init", folder, "--lang", lang)
    (folder / f"sets/{SET}.toml").write_text(items, encoding="utf-8")
    rows = "".join(f"{id},Student {id},{id}@example.edu\n" for id in map(student_id, range(size)))
    (folder / "roster.csv").write_text(f"id,name,email\n{rows}", encoding="utf-8")
    treegrade(folder, "roster", "import", folder / "roster.csv")
    return folder


@dataclass(frozen=True)
class Cost:
    """What a command took. `own_cpu` leaves out its workers."""

    seconds: float
    cpu: float
    own_cpu: float
    mb: float


def measure(folder: Path, *arguments: str | Path) -> Cost:
    """Run a command on the course in `folder`, where its output goes to `printed`."""
    command = [*COMMAND, "--course", str(folder), *map(str, arguments)]
    start, peak = time.perf_counter(), 0.0
    with (
        (folder / "printed").open("wb") as printed,
        subprocess.Popen(command, env=ENVIRONMENT, stdout=printed) as process,
    ):
        # A process keeps its own CPU time apart from its children's until it is reaped.
        while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            peak = max(peak, peak_mb(process.pid))
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        fields = Path(f"/proc/{process.pid}/stat").read_bytes().rpartition(b")")[2].split()
    if process.returncode:
        raise click.ClickException(f"{arguments[0]} failed")
    times = [int(ticks) / os.sysconf("SC_CLK_TCK") for ticks in fields[11:15]]
    return Cost(seconds, sum(times), sum(times[:2]), peak)


def peak_mb(pid: int) -> float:
    """The sum of the peaks of a process and its living descendants, which errs on the high side."""
    with suppress(OSError, IndexError):  # a process may end while it is being read
        kib = int(Path(f"/proc/{pid}/status").read_bytes().split(b"VmHWM:")[1].split()[0])
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        children = [int(child) for path in lists for child in path.read_bytes().split()]
        return kib * 1024 / 1e6 + sum(map(peak_mb, children))
    return 0
