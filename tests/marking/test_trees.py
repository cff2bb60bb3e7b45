import json

import pytest

from tests.tree_problems import AGES, TENNIS, TENNIS_RULES, mark

XOR = {
    "columns": ["a", "b", "y"],
    "rows": [["p", "p", "no"], ["p", "q", "yes"], ["q", "p", "yes"], ["q", "q", "no"]],
}
OVERCAST = "outlook = overcast -> yes"
STUMP = f"{OVERCAST}\noutlook = rain -> yes\noutlook = sunny -> no"


@pytest.mark.parametrize(("root", "below"), ["ab", "ba"])
def test_either_of_two_tied_roots_is_right(root, below):
    rules = "\n".join(f"{root} = {u} & {below} = {v} -> {y}" for u, v, y in XOR["rows"])
    assert mark(XOR, rules).verdict == "correct"


@pytest.mark.parametrize("label", ["yes", "no"])
def test_at_zero_gain_a_leaf_of_either_tied_class_is_right(label):
    assert mark(XOR, label).verdict == "correct"


def test_a_branch_that_no_row_reaches_is_optional():
    table = {"columns": ["a", "b", "y"], "rows": [*XOR["rows"][:2], *[["q", "r", "so"]] * 2]}
    table["rows"] += [["q", "p", "so"], ["q", "q", "so"]]
    rules = "a = q -> so\na = p & b = p -> no\na = p & b = q -> yes"
    assert mark(table, rules).verdict == "correct"
    assert mark(table, rules + "\na = p & b = r -> so").verdict == "correct"


@pytest.mark.parametrize(
    ("instead", "mistake", "credit"),
    [
        ("outlook = overcast -> no", "minority-leaf", 12 / 14),
        ("", "missing-branch", 12 / 14),
        (
            "outlook = overcast & wind = weak -> yes\noutlook = overcast & wind = strong -> yes",
            "split-pure-node",
            12 / 14,
        ),
    ],
)
def test_one_bad_node_costs_its_own_rows(instead, mistake, credit):
    result = mark(TENNIS, TENNIS_RULES.replace(OVERCAST, instead))
    assert (result.verdict, result.mistakes) == ("partial", (mistake,))
    assert result.credit == pytest.approx(credit)


def test_the_depth_limit_decides_between_too_deep_and_stopped_early():
    assert mark(TENNIS, STUMP, max_depth=1).verdict == "correct"
    assert mark(TENNIS, STUMP).mistakes == ("stopped-early",)
    assert mark(TENNIS, TENNIS_RULES, max_depth=1).mistakes == ("too-deep",)


def test_sound_subtrees_under_a_wrong_root_earn_half():
    rules = """região = Ceará & faixa etária <= 33 -> não
    região = Ceará & faixa etária > 33 -> sim
    região = São Paulo & faixa etária <= 40 -> não
    região = São Paulo & faixa etária > 40 -> sim"""
    result = mark(AGES, rules)
    assert (result.credit, result.mistakes) == (0.5, ("not-best-split",))
    assert result.note.en == "The first node to go wrong is the root."
    assert "faixa etária <= 35,5 → 0,971; região → 0,020" in result.reveal.pt


def test_a_lone_leaf_earns_nothing_even_in_disguise():
    assert (mark(TENNIS, "yes").verdict, mark(TENNIS, "yes").credit) == ("wrong", 0)
    assert mark(TENNIS, "wind = weak -> yes\nwind = strong -> yes", max_depth=1).credit == 0


@pytest.mark.parametrize(
    ("table", "plain", "padded"),
    [
        (TENNIS, STUMP, STUMP.replace("overcast", "overcast & outlook = overcast")),
        (TENNIS, STUMP, STUMP.replace("rain", "rain & outlook = rain")),
        (
            TENNIS,
            STUMP,
            STUMP.replace("rain", "rain & outlook = rain")
            + "\noutlook = rain & outlook = sunny -> no",
        ),
        (
            TENNIS,
            STUMP,
            STUMP.replace(
                "sunny -> no",
                "sunny & temperature = hot -> no\noutlook = sunny & temperature = mild -> no",
            ),
        ),
        (
            {"columns": ["a", "y"], "rows": [["p", "yes"], ["p", "yes"], ["p", "no"]]},
            "no",
            "a = p & a = p -> no",
        ),
    ],
)
def test_padding_never_raises_the_credit(table, plain, padded):
    result = mark(table, padded)
    assert result.verdict != "unreadable"
    assert result.credit <= mark(table, plain).credit


def test_only_the_reveal_gives_the_gains():
    result = mark(TENNIS, STUMP)
    assert "“outlook = rain”" in result.note.en
    assert "(no, yes) = (2, 3)" in result.reveal.en
    assert "wind → 0.971" in result.reveal.en
    assert "wind" not in json.dumps(result.detail) + result.note.en
    assert json.loads(json.dumps(result.detail)) == result.detail
