"""How long a screened problem of each kind takes to draw: `python -m benchmarks.drawing`."""

import time

from exercises.library import load_library
from exercises.problem import recipe

SEEDS = 500
TARGET_MS = 20


def main() -> None:
    """Print each kind's mean time, and its share of the target."""
    for kind in load_library().kinds.values():
        item = recipe(kind, {})
        start = time.perf_counter()
        for seed in range(SEEDS):
            item.draw(seed)
        mean = (time.perf_counter() - start) * 1000 / SEEDS
        print(f"{kind.name:15} {mean:5.1f} ms  {mean / TARGET_MS:4.0%} of {TARGET_MS} ms")


if __name__ == "__main__":
    main()
