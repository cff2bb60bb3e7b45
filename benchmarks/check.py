"""`treegrade check` beside a bare import of numpy: `python -m benchmarks.check`."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.assignment import RIGHT, WRONG, Submission
from benchmarks.commands import ENVIRONMENT
from exercises.tasks.catalogue import TASKS

RUNS = 9
TARGET_RATIO = 5

FILES = {
    "four right functions": Submission("s1", RIGHT[0]).code,
    "four, three at fault": Submission("s2", WRONG[8]).code,
    "every task": "\n".join(task.part().answer.en for task in TASKS.values()),
}


def seconds(*arguments: str | Path) -> float:
    """The wall time of one run of Python."""
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], env=ENVIRONMENT, capture_output=True, check=True)
    return time.perf_counter() - start


def main() -> int:
    """Print each file's median time and ratio; fail if a ratio misses the target."""
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "solution.py")
        for name, code in FILES.items():
            path.write_text(code, encoding="utf-8")
            # The two take turns, so that a busy moment slows both.
            pairs = [
                (seconds("-m", "grader", "check", path), seconds("-c", "import numpy"))
                for _ in range(RUNS)
            ]
            ours, bare = map(statistics.median, zip(*pairs, strict=True))
            ratios.append(ours / bare)
            print(f"{name:21} check {ours:.3f} s  numpy {bare:.3f} s  ratio {ours / bare:.1f}")
    print(f"target: at most {TARGET_RATIO}")
    return 0 if max(ratios) <= TARGET_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
