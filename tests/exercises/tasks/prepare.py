"""Writes the practice pools that are slow to draw: `python -m tests.exercises.tasks.prepare`."""

from exercises.tasks.catalogue import TASKS
from exercises.tasks.pools import PRACTICE_SEED, PREPARED, draw_pools

SEARCHES = [name for name, entry in TASKS.items() if not entry.task().is_score]


def practice_pools(name):
    return draw_pools(TASKS[name].task(), PRACTICE_SEED).dump()


if __name__ == "__main__":
    for search in SEARCHES:
        path = PREPARED / f"{TASKS[search].returns}.json"
        path.write_text(practice_pools(search) + "\n", encoding="utf-8")
