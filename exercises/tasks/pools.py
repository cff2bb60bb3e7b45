"""An item's two pools of cases: hidden ones decide a mark, and public ones explain it."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from exercises.tasks import views
from exercises.tasks.calls import read_call
from exercises.tasks.cases import Case, OwnCase
from exercises.tasks.samples import Sample
from exercises.tasks.selection import draw_hidden, draw_public
from exercises.tasks.task import Task

PRACTICE_SEED = 3
"""Fixed, so that a file always gets the same result."""
PREPARED = Path(__file__).with_name("practice")
"""Ready-drawn practice cases for the tasks that search for a split, to keep `check` fast.
`python -m tests.exercises.tasks.prepare` writes them."""


@dataclass(frozen=True, eq=False)
class Pools:
    """The cases of a task, the ordinary ones first. A pool that was not frozen is drawn on use."""

    task: Task
    frozen_hidden: Sequence[Case] | None = None
    frozen_public: Sequence[Case] | None = None

    @cached_property
    def hidden(self) -> Sequence[Case]:
        """The cases that decide a mark. If none were stored, the practice cases are used."""
        return self.frozen_hidden or draw_hidden(self.task, PRACTICE_SEED)

    @cached_property
    def public(self) -> Sequence[Case]:
        """The cases that a student may see, the smallest first."""
        return self.frozen_public or draw_public(self.task)

    @cached_property
    def libraries(self) -> tuple[str, ...]:
        return libraries_needed(self.task, self.hidden)

    def dump(self) -> str:
        """Both pools as the JSON that is stored with an item."""
        pools = {"hidden": self.hidden, "public": self.public}
        return _dumps({name: list(map(_as_json, cases)) for name, cases in pools.items()})


@lru_cache(maxsize=64)
def load_pools(task: Task, stored: str | None) -> Pools:
    """The reverse of `Pools.dump`; with nothing stored, the pools of practice."""
    pools = json.loads(stored or "{}")
    if isinstance(pools, list):  # version 0.1 stored the hidden cases alone
        pools = {"hidden": pools}
    # Only a default call ever lacks a pool, so what the task returns is enough to name the file.
    if "public" not in pools and (path := PREPARED / f"{task.returns}.json").is_file():
        pools = json.loads(path.read_bytes()) | pools
    hidden, public = (
        [_case(task, c) for c in pools.get(name, ())] for name in ("hidden", "public")
    )
    return Pools(task, hidden, public)


def libraries_needed(task: Task, cases: Sequence[Case]) -> tuple[str, ...]:
    """The packages that a task's call imports, or that its arguments are made of."""
    kinds = set().union(*(case.types for case in cases))
    made_of = ["numpy"] if "array" in kinds else []
    if kinds & {"series", "frame"}:
        made_of.append("pandas")
    imported = read_call(task.call, task.names).modules
    needed = (name for name in (*made_of, *imported) if name not in sys.stdlib_module_names)
    return tuple(dict.fromkeys(needed))


def dump_case(case: Case) -> str:
    return _dumps(_as_json(case))


def load_case(task: Task, stored: str) -> Case:
    return _case(task, json.loads(stored))


def _dumps(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def _as_json(case: Case) -> dict[str, Any]:
    if case.own:
        return {"own": vars(case.own)}
    usual = vars(Sample())
    fields = {name: value for name, value in vars(case.sample).items() if value != usual[name]}
    return {"sample": fields, "edge": case.edge}


def _case(task: Task, stored: dict[str, Any]) -> Case:
    if "own" in stored:
        return Case(task, own=OwnCase(**stored["own"]))
    if "args" in stored:
        return Case(task, views.from_arguments(task, stored["args"]), stored.get("edge"))
    return Case(task, Sample(**stored["sample"]), stored["edge"])


def draw_pools(task: Task, seed: int, table: Sample | None = None) -> Pools:
    """An item's pools, drawn from the instructor's `table` if there is one."""
    public = draw_public(task, table)
    return Pools(task, draw_hidden(task, seed, table, public), public)
