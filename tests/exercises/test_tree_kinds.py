from collections import Counter
from functools import cache
from itertools import product

import pytest

from exercises.refusal import Refusal
from exercises.text import LANGUAGES
from grader.marking.parse_sheet import read_sheet
from grader.render.problems import block
from reference import information_gain
from tests.tree_problems import AGES, LIBRARY, TENNIS, TENNIS_RULES, drawn, marks, pinned

KINDS = ["root", "tree", "greedy-trap", "many-values"]
ODD = {
    "columns": ["#", "a = <b>", "same", "ok?"],
    "rows": [[1, True, "x", 0], [2, False, "x", 1], [3, True, "x", 2], [4, False, "x", 1]],
}
PURE = {"columns": ["a", "b", "y"], "rows": [["p", 1, "yes"], ["q", 2, "yes"]]}


@cache
def variants(kind):
    return drawn(kind, 40)


def keys(problem):
    return {
        part.id: part.key
        if part.type == "number"
        else next(option.name for option in part.options if option.right)
        for part in problem.parts
    }


def groups(rows, column):
    return [[r for r in rows if r[column] == value] for value in {r[column] for r in rows}]


def gain(rows, column):
    def counts(some):
        return [[r[-1] for r in some].count(label) for label in sorted({r[-1] for r in rows})]

    return information_gain(counts(rows), map(counts, groups(rows, column)))


def majority(rows):
    return Counter(row[-1] for row in rows).most_common(1)[0]


def stump_errors(rows, column):
    return sum(len(group) - majority(group)[1] for group in groups(rows, column))


@pytest.mark.parametrize(("kind", "table"), list(product(KINDS, [TENNIS, AGES, ODD, PURE])))
def test_a_pinned_table_renders_and_its_key_passes_on_a_sheet(kind, table):
    problem = pinned(kind, table)
    for lang in LANGUAGES:
        lines = "\n".join(f"{part.id} = {part.answer.to(lang)}" for part in problem.parts)
        typed = read_sheet(f"[q]\n{lines}", {"q": problem.parts}).typed["q"]
        assert {mark.verdict for mark in marks(problem, **typed).values()} == {"correct"}
        for name in ("statement", "hint", "solution"):
            assert "a = <b>" not in block(problem, LIBRARY, name, lang)


def test_tennis_gives_the_chapters_figures():
    gains = {"outlook": 0.247, "temperature": 0.029, "humidity": 0.152, "wind": 0.048}
    expected = {f"gain_{name}": pytest.approx(value, abs=5e-4) for name, value in gains.items()}
    assert keys(pinned("root", TENNIS)) == expected | {"best": "outlook"}
    assert pinned("tree", TENNIS).parts[0].answer.en == TENNIS_RULES


def test_a_numeric_attribute_competes_with_its_best_cut():
    assert keys(pinned("root", AGES))["gain_faixa etária"] == pytest.approx(0.971, abs=5e-4)


@pytest.mark.parametrize(
    ("kind", "columns", "rows", "cause"),
    [
        ("tree", ["a", "y"], [["p", "yes"], ["P", "no"]], "would be the same answer"),
        ("tree", ["a", "A", "y"], [["p", "p", "yes"]], "would be the same answer"),
        ("tree", ["a", "y"], [[1, "yes"], ["?", "no"]], "mixes numbers and text"),
        ("tree", ["a", "y"], [[" ", "yes"]], "1 to 100 characters"),
        ("tree", ["a", "y"], [["p"]], "row 1 has 1 cells"),
        ("tree", ["a", "y"], [[k, k] for k in range(21)], "over 20 classes"),
        ("tree", ["a", "y"], [[k, k % 2] for k in range(40)], "Set `max_depth`"),
        ("root", ["a", "y"], [["p", "yes"]], "2 to 26 attributes"),
        ("greedy-trap", ["a", "b", "y"], [[k, k, 0] for k in range(200)], "398 ways"),
    ],
)
def test_an_unfit_table_is_refused(kind, columns, rows, cause):
    with pytest.raises(Refusal, match=cause):
        pinned(kind, {"columns": columns, "rows": rows})


def test_the_root_leads_clearly_from_any_place():
    places = set()
    for problem in variants("root"):
        gains = [gain(problem.data["table"]["rows"], column) for column in range(3)]
        assert [part.key for part in problem.parts[:3]] == pytest.approx(gains)
        assert sorted(gains)[-1] - sorted(gains)[-2] >= 0.03
        assert [part.screened for part in problem.parts[:3]] == [g == max(gains) for g in gains]
        places.add(problem.parts[-1].answer.en)
    assert places == {"A", "B", "C"}


def test_some_trees_cut_a_number_and_a_depth_limit_bites():
    assert {"<=" in problem.parts[0].answer.en for problem in variants("tree")} == {True, False}
    for problem in drawn("tree", 10, max_depth=2, criterion="gini"):
        (part,) = problem.parts
        assert max(line.count("&") for line in part.answer.en.splitlines()) == 1
        unlimited = pinned("tree", problem.data["table"], criterion="gini")
        assert unlimited.parts[0].answer.en != part.answer.en


def test_greed_really_loses():
    seen = set()
    for problem in variants("greedy-trap"):
        columns, rows = problem.data["table"].values()
        key, gains = keys(problem), [gain(rows, column) for column in range(3)]
        root = gains.index(max(gains))
        assert columns[root] == key["root"]
        assert sorted(gains)[-1] - sorted(gains)[-2] >= 0.02
        below = [
            [
                stump_errors(child, c)
                for c in range(3)
                if gain(child, c) > max(gain(child, k) for k in range(3)) - 1e-9
            ]
            for child in groups(rows, root)
        ]
        assert set(map(sum, product(*below))) == {key["greedy_errors"]}
        best = min(
            sum(min(stump_errors(child, c) for c in range(3)) for child in groups(rows, top))
            for top in range(3)
        )
        assert best == key["best_errors"] < key["greedy_errors"]
        seen.add((root, key["greedy_errors"], best))
    assert all(len(set(values)) >= 3 for values in zip(*seen, strict=True))


def test_errors_follow_through_from_a_wrong_root_and_greed_is_named():
    problem = variants("greedy-trap")[0]
    greedy = keys(problem)["greedy_errors"]
    other = next(option for option in problem.parts[0].options if option.carries != greedy)
    result = marks(
        problem, root=other.name, greedy_errors=str(other.carries), best_errors=str(greedy)
    )
    assert [mark.verdict for mark in result.values()] == ["wrong", "follow-through", "wrong"]
    assert result["best_errors"].mistakes == ("greedy-is-optimal",)


def test_the_id_always_wins_and_then_fails():
    places, accuracies = set(), Counter()
    for problem in variants("many-values"):
        (columns, rows), unseen = problem.data["table"].values(), problem.data["unseen"]

        def accuracy(column, rows=rows, unseen=unseen):
            alike = ([r for r in rows if r[column] == new[column]] or rows for new in unseen)
            hits = [majority(some)[0] == new[-1] for some, new in zip(alike, unseen, strict=True)]
            return sum(hits) / len(unseen)

        crowded = max(range(3), key=lambda column: len(groups(rows, column)))
        winner = max(range(3), key=lambda column: gain(rows, column))
        key = keys(problem)
        assert (key["best"], key["accuracy"]) == (columns[winner], accuracy(winner))
        assert winner == crowded
        assert accuracy(winner) < max(map(accuracy, range(3)))
        assert marks(problem, accuracy="1")["accuracy"].mistakes == ("many-values",)
        places.add(crowded)
        accuracies[key["accuracy"]] += 1
    assert places == {0, 1, 2}
    assert max(accuracies.values()) <= 10


def test_an_unseen_value_gets_the_majority_and_accuracy_follows_through():
    table = {
        "columns": ["day", "sky", "play"],
        "rows": [[1, "sun", "yes"], [2, "sun", "yes"], [3, "rain", "no"], [4, "rain", "no"]],
    }
    table["rows"].append([5, "rain", "yes"])
    unseen = [[6, "sun", "yes"], [7, "rain", "no"], [8, "rain", "no"], [3, "rain", "no"]]
    problem = pinned("many-values", table, unseen=unseen)
    assert (keys(problem)["best"], keys(problem)["accuracy"]) == ("day", 0.5)
    assert marks(problem, best="sky", accuracy="4/4")["accuracy"].verdict == "follow-through"
    with pytest.raises(Refusal, match="one cell for each column"):
        pinned("many-values", table, unseen=[[6, "sun"]])
