"""One call of a task's function, and what the right method and each wrong one make of it."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from itertools import filterfalse
from typing import Any

from exercises.methods import Method, right_method
from exercises.tasks.catalogue import Task
from exercises.tasks.drawing import Args, Edge
from exercises.tasks.forms import Split

TIE = 1e-9
"""Gains this close are equal."""


@dataclass(frozen=True, eq=False)
class Case:
    """Arguments, and the edge condition that they were drawn to show, if any."""

    task: Task
    args: Args
    edge: Edge | None = None
    _scores: dict[Method, list[float]] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def splits(self) -> list[Split]:
        """The one node or split to score, or the splits to choose from."""
        return self.task.form.read(*self.args)

    def scores(self, method: Method) -> list[float]:
        """The impurity, or each split's gain, by this method."""
        if method not in self._scores:
            lone = self.task.returns == "impurity"
            self._scores[method] = [
                method.impurity(split.children[0]) if lone else method.work(split.children).gain
                for split in self.splits
            ]
        return self._scores[method]

    def leaders(self, method: Method, slack: float = TIE) -> list[Split]:
        """The splits that this method could choose."""
        scores = self.scores(method)
        top = max(filterfalse(math.isnan, scores), default=math.nan)
        return [s for s, score in zip(self.splits, scores, strict=True) if score >= top - slack]

    @cached_property
    def best(self) -> list[Split]:
        """The splits that are right to choose."""
        return self.leaders(right_method(self.task.criterion))

    @cached_property
    def expected(self) -> Any:
        """A right answer. Where there are several, it is the one that convention picks."""
        match self.task.returns:
            case "threshold":
                return round((self.best[0].low + self.best[0].high) / 2, 9)
            case "attribute":
                return self.best[0].attribute
            case "tree":
                from exercises.tasks.trees import greedy_tree

                return greedy_tree(self.args)
        return self.scores(right_method(self.task.criterion))[0]

    def call(self, function: str) -> str:
        """The call as a student would type it."""
        return f"{function}({', '.join(map(repr, self.args))})"
