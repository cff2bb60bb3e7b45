"""How long a screened problem of each kind takes to draw: `python -m benchmarks.drawing`."""

import time
from dataclasses import replace

from exercises.library import load_library
from exercises.problem import recipe

SEEDS = 500
STUDENTS = 100
TARGET_MS = 20


def main() -> None:
    """Print each kind's mean time, and its share of the target."""
    for kind in load_library().kinds.values():
        start = time.perf_counter()
        for first in range(0, SEEDS, STUDENTS):
            item = replace(recipe(kind, {}), class_seed=SEEDS + first)
            for seed in range(first, first + STUDENTS):
                item.draw(seed)
        mean = (time.perf_counter() - start) * 1000 / SEEDS
        print(f"{kind.name:15} {mean:5.1f} ms  {mean / TARGET_MS:4.0%} of {TARGET_MS} ms")


if __name__ == "__main__":
    main()
