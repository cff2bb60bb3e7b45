"""The synthetic class that graders are timed on: four functions, and seven in ten right."""

from dataclasses import dataclass

FUNCTIONS = ("entropy", "gini", "information_gain", "best_threshold")
ITEMS = "".join(f'[[item]]\nid = "{task}"\nkind = "code"\ntask = "{task}"\n' for task in FUNCTIONS)

SOLUTION = """\
import math


def entropy(counts):
    n = sum(counts)
    return -sum(k / n * math.log2(k / n) for k in counts if k > 0)


def gini(counts):
    n = sum(counts)
    return 1 - sum((k / n) ** 2 for k in counts)


def information_gain(parent, children):
    n = sum(parent)
    return entropy(parent) - sum(sum(child) / n * entropy(child) for child in children)


def best_threshold(values, labels):
    classes = sorted(set(labels))
    parent = [labels.count(label) for label in classes]
    points = sorted(set(values))
    winner, highest = None, -1.0
    for a, b in zip(points, points[1:]):
        t = (a + b) / 2
        low = [y for x, y in zip(values, labels) if x <= t]
        high = [y for x, y in zip(values, labels) if x > t]
        children = [[side.count(label) for label in classes] for side in (low, high)]
        gain = information_gain(parent, children)
        if gain > highest + 1e-12:
            winner, highest = t, gain
    return winner
"""


@dataclass(frozen=True)
class Variant:
    """The solution with one piece of its text replaced, and the marks that it should get."""

    old: str = ""
    new: str = ""
    points: float = 4
    """From treegrade, which gives partial credit and carries an error forward."""
    passes: int = 4
    """From a grader that passes or fails each function."""


RIGHT = (
    Variant(),
    Variant("math.log2(k / n)", "math.log(k / n, 2)"),
    Variant("math.log2(k / n)", "math.log(k / n) / math.log(2)"),
    Variant("1 - sum((k / n) ** 2", "sum(k / n * (1 - k / n)"),
)
WRONG = {
    2: Variant("math.log2(", "math.log(", points=3, passes=2),
    5: Variant("sum(child) / n * entropy(child)", "entropy(child) / len(children)", 2, 2),
    8: Variant(" if k > 0", "", points=2.4, passes=1),
}
"""By the last digit of the student's number."""


@dataclass(frozen=True)
class Submission:
    """One student's file. No two are the same text."""

    student: str
    variant: Variant
    solution: str = SOLUTION

    @property
    def code(self) -> str:
        """The text of the file."""
        return f"# {self.student}\n{self.solution.replace(self.variant.old, self.variant.new)}"


def student_id(number: int) -> str:
    """The id of a synthetic student."""
    return f"s{number:05}"


def synthetic_class(size: int) -> list[Submission]:
    """That many submissions; every ten in a row hold the same three faults."""
    return [
        Submission(student_id(k), WRONG.get(k % 10, RIGHT[k % len(RIGHT)])) for k in range(size)
    ]
