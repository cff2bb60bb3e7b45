"""Printing an exam: `python -m benchmarks.papers [--students N]`.

The real command issues a two-page paper for each student of a synthetic class, and writes the
papers, their worked keys and the class table. It is held to two cores. Memory is the peak sum
over the command and its workers, read from /proc, so this runs on Linux only.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pypdfium2

STUDENTS, TARGET_SECONDS, TARGET_MB = 200, 180, 500
EXAM = """\
title = "Exam"
item = [
    { id = "q1", kind = "entropy" },
    { id = "q2", kind = "review", question = "pure-node" },
    { id = "q3", kind = "gain", points = 2 },
]
"""


def resident_mb(pid: int) -> float:
    """The resident memory of a process and all its descendants."""
    with suppress(OSError):  # a process may end while it is being read
        pages = int(Path(f"/proc/{pid}/statm").read_text(encoding="ascii").split()[1])
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        children = [int(c) for path in lists for c in path.read_text(encoding="ascii").split()]
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6 + sum(map(resident_mb, children))
    return 0


def make_course(folder: Path, students: int) -> list[str]:
    """A course with the exam and a roster, and the command that works in it."""
    course, roster = folder / "course", folder / "roster.csv"
    command = [sys.executable, "-m", "grader", "--course", str(course)]
    subprocess.run([*command, "init", course, "--lang", "pt-BR"], check=True, capture_output=True)
    (course / "sets" / "exam.toml").write_text(EXAM, encoding="utf-8")
    rows = "".join(f"{n:05},Student {n:03}\n" for n in range(1, students + 1))
    roster.write_text(f"id,name\n{rows}", encoding="utf-8")
    subprocess.run([*command, "roster", "import", roster], check=True, capture_output=True)
    return command


def main() -> int:
    """Print the time and the memory; fail if either misses its target."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=STUDENTS)
    students = parser.parse_args().students
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as name:
        command, out = make_course(Path(name), students), Path(name) / "exam"
        before, start, peak = os.times(), time.perf_counter(), 0.0
        with subprocess.Popen([*command, "generate", "exam", "--format=pdf", "--out", out]) as run:
            while run.poll() is None:
                peak = max(peak, resident_mb(run.pid))
                time.sleep(0.1)
        seconds, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])
        if run.returncode:
            return run.returncode
        for path in (out / "papers.pdf", out / "keys.pdf"):
            with pypdfium2.PdfDocument(path) as pdf:
                print(f"{path.name:<11} {len(pdf):,} pages, {path.stat().st_size / 1e6:.1f} MB")
    print(f"time        {seconds:.0f} s, {cpu:.0f} s of CPU (target: under {TARGET_SECONDS} s)")
    print(f"memory      {peak:.0f} MB (target: under {TARGET_MB} MB)")
    return 0 if seconds < TARGET_SECONDS and peak < TARGET_MB else 1


if __name__ == "__main__":
    sys.exit(main())
