"""Printing an exam: `python -m benchmarks.papers [--students N]`.

The real command issues a two-page paper for each student of a synthetic class, and writes the
papers, their worked keys and the class table. It is held to two cores. Memory counts its workers.
"""

import os
import sys
import tempfile
from pathlib import Path

import click
import pypdfium2

from benchmarks.commands import SET, make_course, measure

TARGET_SECONDS, TARGET_MB = 20, 500
EXAM = """\
title = "Exam"
item = [
    { id = "q1", kind = "entropy" },
    { id = "q2", kind = "review", question = "pure-node" },
    { id = "q3", kind = "gain", points = 2 },
]
"""


@click.command(help=__doc__)
@click.option("--students", type=click.IntRange(1), default=120)
def main(students: int) -> None:
    """Print the time and the memory; fail if either misses its target."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as name:
        course, out = make_course(Path(name, "course"), EXAM, students, "pt-BR"), Path(name, "exam")
        cost = measure(course, "generate", SET, "--format=pdf", "--out", out)
        for path in (out / "papers.pdf", out / "keys.pdf"):
            with pypdfium2.PdfDocument(path) as pdf:
                print(f"{path.name:<11} {len(pdf):,} pages, {path.stat().st_size / 1e6:.1f} MB")
    print(f"time        {cost.seconds:.0f} s, {cost.cpu:.0f} s of CPU (target: {TARGET_SECONDS} s)")
    print(f"memory      {cost.mb:.0f} MB (target: under {TARGET_MB} MB)")
    sys.exit(cost.seconds >= TARGET_SECONDS or cost.mb >= TARGET_MB)


if __name__ == "__main__":
    main()
