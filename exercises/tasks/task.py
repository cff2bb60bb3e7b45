"""What a code item asks for. It is frozen with the problem, and says how cases are judged."""

from dataclasses import dataclass
from typing import Literal

Returns = Literal["impurity", "gain", "threshold", "attribute", "split", "tree", "labels", "value"]
"""What the call must return. `value` is any result, for an instructor's own task."""
Features = Literal["categorical", "binary", "numeric"]
Comparison = Literal["<=", "<"]
Edge = Literal["pure", "zero", "empty", "classes", "repeats", "conflict"]
Label = bool | int | float | str


@dataclass(frozen=True)
class Task:
    """What to compute, with which options, and the call that runs the student's code."""

    returns: Returns
    call: str
    names: tuple[str, ...]
    """The inputs that the call uses, such as `X` and `y`, in the order of a case's arguments."""
    tolerance: float
    criterion: str = ""
    labels: tuple[Label, ...] = ()
    """The classes. With none given they are 0, 1, 2 and so on, as many as a case has."""
    features: Features = "categorical"
    branches: int | None = None
    max_depth: int | None = None
    comparison: Comparison = "<="
    """How a value is compared with a cut to go to the first child."""
    target: str = ""
    """The name of the class column, if it is always the same."""
    from_dataset: bool = False

    @property
    def is_score(self) -> bool:
        return self.returns in ("impurity", "gain")

    @property
    def is_choice(self) -> bool:
        return self.returns in ("threshold", "attribute", "split")

    @property
    def grows_a_tree(self) -> bool:
        return self.returns in ("tree", "labels")

    @property
    def is_regression(self) -> bool:
        return self.criterion == "squared_error"

    def uses(self, *names: str) -> bool:
        return any(name in self.names for name in names)

    def label(self, number: float) -> Label:
        """What a student sees for the class with this number."""
        return self.labels[int(number)] if self.labels else number

    @property
    def edges(self) -> tuple[Edge, ...]:
        """The edge conditions that its cases show, besides the ordinary ones."""
        if self.returns == "value":
            return ()
        if self.from_dataset:
            return () if self.is_choice else ("pure",)
        numeric, two = self.features == "numeric", len(self.labels) == 2
        lists_children = self.uses("children", "filhos", "groups") and not self.uses("threshold")
        free_table = self.features == "categorical" and not (self.labels or self.branches)
        shown: dict[Edge, bool] = {
            "pure": not self.is_choice,
            "zero": {
                "impurity": not two,
                "gain": not self.is_regression,
                "attribute": not numeric,
            }.get(self.returns, False),
            "repeats": self.is_regression or (numeric and not self.is_score),
            "empty": self.returns == "gain" and (lists_children or self.features == "binary"),
            "classes": not (self.labels or self.is_regression),
            "conflict": self.grows_a_tree or (self.returns == "attribute" and free_table),
        }
        return tuple(edge for edge, is_shown in shown.items() if is_shown)
