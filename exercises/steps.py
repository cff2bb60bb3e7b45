"""The parts that several kinds ask for, each with its wrong values worked out."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from exercises.methods import (
    REGRESSION,
    Method,
    Node,
    gain_mistakes,
    impurity_mistakes,
    right_method,
    shares,
)
from exercises.parts import Choice, Formula, Number, Option
from exercises.text import Text

__all__ = ["best_part", "gain_part", "gain_steps", "impurity_part"]

T = TypeVar("T")
TIE = 1e-9

NAMES = {
    "entropy": Text("Entropy", "Entropia"),
    "gini": Text("Gini impurity", "Impureza de Gini"),
    "squared_error": Text("Squared error", "Erro quadrático"),
    "absolute_error": Text("Absolute error", "Erro absoluto"),
}
GAIN = Text("Gain", "Ganho")
GAIN_OF = Text("Gain of {name}", "Ganho de {name}")
_PARENT = Text("{impurity} of the parent", "{impurity} do pai")
_CHILD = Text("{impurity} of child {k}", "{impurity} do filho {k}")
_WEIGHTED = Text("Weighted mean", "Média ponderada")


def impurity_part(id: str, node: Node, criterion: str) -> Number:
    return Number(
        id,
        NAMES[criterion],
        right_method(criterion).impurity(node),
        _values((m, m.impurity(node)) for m in impurity_mistakes(criterion)),
        ceiling=_ceiling(node, criterion),
        by_hand=_impurity_by_hand(node, criterion),
    )


def gain_part(id: str, label: Text, children: Sequence[Node], criterion: str) -> Number:
    """The gain of a split, asked for without its steps."""
    right = right_method(criterion)
    return Number(
        id,
        label,
        max(right.work(children).gain, 0.0),
        _values((m, m.work(children).gain) for m in gain_mistakes(criterion)),
        ceiling=_ceiling(right.parent(children), criterion),
        by_hand=_gain_by_hand(children, criterion),
    )


def gain_steps(
    children: Sequence[Node], criterion: str, id: str = "gain", label: Text = GAIN
) -> tuple[Number, ...]:
    """The parts `parent`, `child1`…, `weighted` and the gain, each following from those before."""
    right = right_method(criterion)
    sizes = right.sizes(children)
    methods = gain_mistakes(criterion)
    key, *workings = (m.work(children) for m in (right, *methods))
    ids = [f"child{k + 1}" for k in range(len(children))]
    ceiling = _ceiling(right.parent(children), criterion)

    def step(id: str, label: Text, key: float, values: Iterable[float]) -> Number:
        astray = ((m, x) for m, x in zip(methods, values, strict=True) if abs(x - key) > TIE)
        return Number(id, label, key, _values(astray), ceiling=ceiling, screened=False)

    def mean(method: Method) -> Formula:
        return dict(zip(ids, method.weights(sizes), strict=True))

    def difference(method: Method) -> Formula:
        return dict(zip(("parent", "weighted"), method.factors(sizes), strict=True))

    impurity = NAMES[criterion]
    return (
        step("parent", _PARENT.format(impurity=impurity), key.parent, (w.parent for w in workings)),
        *(
            step(
                ids[k],
                _CHILD.format(impurity=impurity, k=k + 1),
                key.children[k],
                [w.children[k] for w in workings],
            )
            for k in range(len(ids))
        ),
        replace(
            step("weighted", _WEIGHTED, key.weighted, (w.weighted for w in workings)),
            formula=mean(right),
            slips=_by_mistake((m, mean(m)) for m in methods if mean(m) != mean(right)),
        ),
        replace(
            gain_part(id, label, children, criterion),
            formula=difference(right),
            slips=_by_mistake(
                (m, difference(m)) for m in methods if difference(m) != difference(right)
            ),
        ),
    )


def best_part(
    id: str,
    label: Text,
    splits: Mapping[str, Sequence[Node]],
    criterion: str,
    names: Mapping[str, Text],
) -> Choice:
    """Asks which split has the highest gain, with follow-through from any `gain_<name>` parts."""

    def highest(method: Method, sign: int = 1) -> set[str]:
        gains = {name: sign * method.work(children).gain for name, children in splits.items()}
        return {name for name, gain in gains.items() if gain >= max(gains.values()) - TIE}

    right = right_method(criterion)
    winners = highest(right)
    lures = [("lowest-gain", highest(right, -1))] + [
        (m.mistake, highest(m))
        for m in gain_mistakes(criterion)
        if m.mistake in ("unweighted-mean", "one-child")
    ]
    options = (
        Option(
            names.get(name, Text.same(name)),
            right=name in winners,
            name=name,
            mistakes=tuple(dict.fromkeys(m for m, led in lures if name in led - winners)),
            score=f"gain_{name}",
        )
        for name in splits
    )
    return Choice(id, label, tuple(options))


def lead(gains: Iterable[float]) -> float:
    """How far the highest gain is ahead of the next."""
    first, second, *_ = sorted(gains, reverse=True)
    return first - second


def _by_mistake(outcomes: Iterable[tuple[Method, T]]) -> dict[str, tuple[T, ...]]:
    found: dict[str, tuple[T, ...]] = {}
    for method, outcome in outcomes:
        known = found.get(method.mistake, ())
        if outcome not in known:
            found[method.mistake] = (*known, outcome)
    return found


def _values(outcomes: Iterable[tuple[Method, float]]) -> dict[str, tuple[float, ...]]:
    return _by_mistake((method, round(value, 6)) for method, value in outcomes)


def _ceiling(node: Node, criterion: str) -> float | None:
    # Gini's true maximum is below 1, but a slip up to 1 should still earn follow-through.
    if criterion in REGRESSION:
        return None
    return math.log2(len(node)) if criterion == "entropy" else 1.0


def _impurity_by_hand(node: Node, criterion: str) -> float:
    if criterion in REGRESSION:
        return round(right_method(criterion).impurity(node), 3)
    proportions = [p for share in shares(node) if (p := round(share, 3))]
    if criterion == "gini":
        return 1 - sum(round(p * p, 3) for p in proportions)
    return -sum(round(p * round(math.log2(p), 3), 3) for p in proportions)


def _gain_by_hand(children: Sequence[Node], criterion: str) -> float:
    right = right_method(criterion)
    weighted = sum(
        round(round(weight, 3) * _impurity_by_hand(child, criterion), 3)
        for weight, child in zip(shares(right.sizes(children)), children, strict=True)
    )
    return _impurity_by_hand(right.parent(children), criterion) - weighted
