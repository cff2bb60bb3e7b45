import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exercises.text import LANGUAGES, fold
from grader.marking.parse_sheet import read_sheet
from tests.tree_problems import AGES, TENNIS, TENNIS_RULES, drawn, mark, marks, pinned

TENNIS_TREE = pinned("tree", TENNIS)
AGES_TREE = pinned("tree", AGES)


@pytest.mark.parametrize(
    "retype",
    [
        str.upper,
        lambda text: text.replace(" ", ""),
        lambda text: text.replace(" ", " \u00a0\t"),
        lambda text: text.replace("->", "→").replace("&", "and"),
        lambda text: text.replace("=", "==").replace("->", "=>").replace("&", "E"),
        lambda text: text.replace("->", "-->").replace("&", "&&"),
        lambda text: text.replace(" ->", ":").replace(" &", ","),
        lambda text: text.replace("outlook", "IF outlook").replace("->", "THEN play ="),
        lambda text: text.replace("outlook", "1. Se outlook").replace(" ->", ", então"),
        lambda text: text.replace("rain", "“rain”").replace("\n", ".\r\n\r\n"),
        lambda text: "\n".join(reversed(text.splitlines())),
        lambda text: f"```text\n{text}\n{text}\n```",
    ],
)
def test_the_same_tree_however_it_is_typed(retype):
    result = marks(TENNIS_TREE, tree=retype(TENNIS_RULES))["tree"]
    assert (result.verdict, result.read.en) == ("correct", TENNIS_RULES)


@pytest.mark.parametrize(
    ("low", "high"),
    [
        ("<= 35", "> 35"),
        ("<= 35", "> 35,5"),
        ("≤ 35.5", "≥ 36"),
        ("< 36", ">= 36"),
        ("=< 71/2", "> 35,999"),
    ],
)
def test_any_numbers_that_make_the_partition(low, high):
    assert mark(AGES, f"FaixaEtaria {low} -> NAO\nfaixa etária {high} -> sim").verdict == "correct"


def test_a_cut_is_judged_on_the_rows_that_reach_it():
    rules = """região = São Paulo & faixa etária <= 35 -> não
    região = São Paulo & faixa etária > 49 -> sim"""
    assert mark(AGES, rules).mistakes == ("not-best-split", "missing-branch")


@pytest.mark.parametrize("text", ["yes", "-> yes", "→ YES.", "play = yes"])
def test_a_lone_leaf_is_a_tree(text):
    assert mark(TENNIS, text).read.en == "-> yes"


def test_names_may_be_typed_in_either_language():
    (problem,) = drawn("tree", 1)
    english, portuguese = (problem.parts[0].answer.to(lang).splitlines() for lang in LANGUAGES)
    assert english != portuguese
    mixed = "\n".join([english[0], *portuguese[1:]])
    assert marks(problem, tree=mixed)["tree"].read == problem.parts[0].answer


def test_a_category_may_look_like_a_comparison():
    table = {"columns": ["age", "buys"], "rows": [["<=30", 0], ["31...40", 1], [">40", 1]]}
    assert mark(table, "age ≤ 30 -> 0\nage = 31...40 -> 1\nage=>40=>1").verdict == "correct"


def test_a_column_of_zeros_and_ones_may_be_taken_by_value():
    table = {"columns": ["windy", "play"], "rows": [[0, "yes"], [1, "no"]]}
    assert mark(table, "windy = 0 -> yes\nwindy = 1 -> no").verdict == "correct"


@pytest.mark.parametrize(
    ("table", "first", "second", "cause"),
    [
        (TENNIS, "outlook = rain -> no", "outlok = sunny -> no", "“outlok” is not an attribute"),
        (TENNIS, "outlook = rain -> no", "outlook = snow -> no", "not a value of outlook"),
        (TENNIS, "outlook = rain -> no", "outlook = sunny -> maybe", "not a value of play"),
        (TENNIS, "outlook = rain -> no", "outlook = sunny -> ?", "the tree is unfinished"),
        (TENNIS, "outlook = rain -> no", "outlook = sunny", "an arrow"),
        (TENNIS, "outlook = rain -> no", "sunny -> no", "attribute = value"),
        (TENNIS, "outlook = rain -> no", "outlook != rain -> no", "write it with ="),
        (TENNIS, "outlook = rain -> no", "outlook = rain -> yes", "line 1 gives this leaf"),
        (TENNIS, "outlook = rain -> no", "outlook = rain & wind = weak -> no", "leaf and a split"),
        (TENNIS, "outlook = rain -> no", "wind = weak -> no", "line 1 asks about outlook"),
        (AGES, "faixa etária <= 35 -> não", "faixa etária >= 35 -> sim", "does not match"),
        (AGES, "faixa etária <= 35 -> não", "faixa etária > 40 -> sim", "does not match"),
        (AGES, "faixa etária <= 35 -> não", "faixa etária = 36 -> sim", "does not match"),
        (AGES, "faixa etária <= 35 -> não", "faixa etária => 36 -> sim", "cut it with <= and >"),
        (AGES, "faixa etária <= 35 -> não", "faixa etária > nan -> sim", "not a number"),
    ],
)
def test_what_is_no_tree_is_unreadable_with_its_line(table, first, second, cause):
    result = mark(table, f"{first}\n{second}")
    assert result.verdict == "unreadable"
    assert f"Line 2 of the tree, “{second}”" in result.note.en
    assert cause in result.note.en
    assert f"Linha 2 da árvore, “{second}”" in result.note.pt


def test_size_and_depth_have_limits():
    assert "at most 200 rules" in mark(TENNIS, "wind = weak -> no\n" * 201).note.en
    assert "at most 30 conditions" in mark(TENNIS, "wind = weak & " * 30 + "wind=weak->no").note.en
    assert mark(TENNIS, "wind = weak & " * 29 + "wind = weak -> no").verdict == "wrong"


@pytest.mark.parametrize("piece", ["=", "&", "-", "e ", "wind=", "1", '"', "\u0301", ":"])
def test_a_long_run_of_one_sign_is_refused(piece):
    assert mark(TENNIS, "wind = " + piece * (19_000 // len(piece))).verdict == "unreadable"


_WORDS = ["faixa etária", "região", "Ceará", "sim", "não", "35", "36,5", "1e308", "-1e308"]
_SIGNS = ["=", "<=", "<", ">", ">=", "&", "e", "->", "\n", " ", ",", ":", "#"]
_TEST = st.sampled_from(["região = Ceará", "região = São Paulo"]) | st.builds(
    "faixa etária {} {}".format, st.sampled_from(_SIGNS[:5]), st.sampled_from(_WORDS[5:])
)
_RULE = st.builds(
    "{} -> {}".format, st.lists(_TEST, max_size=4).map("&".join), st.sampled_from(["sim", "não"])
)


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(_WORDS + _SIGNS) | st.text(max_size=4)).map("".join)
    | st.lists(_RULE, max_size=4).map("\n".join)
)
def test_any_text_gets_a_mark_and_its_echo_gets_the_same(text):
    result = marks(AGES_TREE, tree=text)["tree"]
    assert 0 <= result.credit <= 1
    assert (result.credit == 1) == (result.verdict == "correct")
    if result.read:
        assert marks(AGES_TREE, tree=result.read.pt)["tree"] == result


_AWKWARD = ["R&D", "rock e pop", "rock", "<=30", "> 40", "nº #1", "#", "a: b", "1,5", "se", "tree"]
_AWKWARD += ["x = y", "[a]", "e", "-", "if so", "d'água", "≥ 3", "sim.", "a -> b", "then"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(_AWKWARD), min_size=7, max_size=7, unique_by=fold))
def test_the_key_survives_a_sheet_whatever_the_names(names):
    *columns, a, b, yes, no = names
    rows = [[a, a, yes], [a, b, no], [b, a, no], [b, b, no]]
    problem = pinned("tree", {"columns": columns, "rows": rows})
    sheet = read_sheet(f"[q]\ntree =\n{problem.parts[0].answer.pt}", {"q": problem.parts})
    assert marks(problem, **sheet.typed["q"])["tree"].verdict == "correct"
