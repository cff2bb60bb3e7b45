"""Outlines, drawings, dicts and other programs' text are read as the rules that they stand for."""

import json
import pprint
import random
import textwrap

import pytest
from sklearn.tree import DecisionTreeClassifier, export_text

from exercises.rules import outline, spell, spell_branch, spell_node, spell_path, write_rules
from exercises.text import LANGUAGES
from grader.marking.parse_sheet import read_sheet
from grader.marking.parse_tree import read_tree
from grader.render.trees import listing
from reference.table import Table
from reference.tree import Leaf, branches, walk
from tests.commands import THOROUGH
from tests.tree_problems import AGES, TENNIS, TENNIS_RULES, drawn, mark, marks, pinned

TENNIS_TREE = pinned("tree", TENNIS)
SIGNS = {
    "columns": ["-x", "x", "class"],
    "rows": [["-", -1, "-"], ["-", 1, "+"], ["+", -1, "+"], ["+", 1, "+"], ["R1", -1, "a (1)"]],
}
WEKA = """\
J48 pruned tree
------------------

outlook = sunny
|   humidity = high: no (3.0)
|   humidity = normal: yes (2.0/1.0)
outlook = overcast: yes (4.0)
outlook = rain
|   wind = strong: no (2.0)
|   wind = weak: yes (3.0)

Number of Leaves  : \t5

Size of the tree : \t8
"""
DRAWING = """\
outlook? (5, 9)
├─ overcast → yes (0, 4)
├─ rain → wind? (2, 3)
│  ├─ strong → no (2, 0)
│  └─ weak → yes (0, 3)
└─ sunny → humidity? (3, 2)
   ├─ high → no (3, 0)
   └─ normal → yes (0, 2)
Counts are in the order (no, yes).
"""
NUMBERED = """\
9. Se outlook = sunny, então:
9.1 humidity = high \uf0e0 no [0+, 3-]
9.2 humidity ≠ high \uf0e0 yes (2 exemplos)
10. outlook = overcast -> yes
11. outlook = rain -> wind = weak -> yes
12. outlook = rain -> wind != weak -> no
"""
BRACKETED = """\
R1: SE (outlook = overcast) ENTÃO play = yes.
R2: IF (outlook = sunny) ∧ (humidity = high) THEN play = no
R3: (outlook = sunny e humidity = normal) -> yes (2)
R4: (outlook = rain) ^ (wind = strong) -> no
R5: outlook = rain ^ wind = weak -> yes
"""
DICT = """\
arvore = {'outlook': {np.str_('overcast'): np.str_('yes'),
  “sunny”: {'humidity': {'high': 'no', 'normal': 'yes',}},
  'rain': {'wind = weak': 'yes', 'wind = strong': 'no'}}}
"""


def on_a_sheet(problem, text, before="tree =\n"):
    sheet = read_sheet(f"[q]\n{before}{text}", {"q": problem.parts})
    assert not sheet.faults
    return marks(problem, **sheet.typed["q"])["tree"]


@pytest.mark.parametrize("text", [WEKA, DRAWING, NUMBERED, BRACKETED, DICT])
@pytest.mark.parametrize("before", ["tree =\n", "tree = ", ""])
def test_what_people_paste_is_the_same_tree(text, before):
    assert on_a_sheet(TENNIS_TREE, text, before).read.en == TENNIS_RULES


def _margins(rng):
    step = rng.choice(["  ", "    ", "\t", "\u00a0" * 3, "|   ", "|  "])
    bullets = rng.choice(
        [[""], ["- "], ["* ", "+ "], ["•\t", "o\t", "\uf0a7\t"], ["1. ", "a) "], ["|--- "], ["↳ "]]
    )
    return lambda depth: step * depth + bullets[depth % len(bullets)]


def _ending(rng):
    arrow = rng.choice([" -> ", ": ", " → ", " \uf0e0 ", " => ", " então "])
    return arrow, rng.choice(["", "", " (3.0)", " (4.0/1.0)", " (2, 0)", " [3]", " (n = 3)"])


def _shuffled(node, rng, path=()):
    yield path, node
    for condition, child in rng.sample(branches(node), len(branches(node))):
        yield from _shuffled(child, rng, (*path, condition))


def as_rules(tree, names, lang, rng):
    (arrow, count), label = _ending(rng), rng.choice(["R{}: ", "Regra {} - ", "{}) ", "- R{}. "])
    leaves = [(path, node) for path, node in _shuffled(tree, rng) if isinstance(node, Leaf)]
    for k, (path, node) in enumerate(leaves, 1):
        conditions = spell_path(path, names).to(lang)
        yield f"{label.format(k)}{conditions}{arrow}{spell_node(node, names).to(lang)}{count}"


def as_conditions(tree, names, lang, rng):
    margin, (arrow, count), below = _margins(rng), _ending(rng), rng.random() < 0.3
    for path, node in list(_shuffled(tree, rng))[1:]:
        line = margin(len(path) - 1) + spell_path(path[-1:], names).to(lang)
        if isinstance(node, Leaf):
            line += f"\n{margin(len(path))}class: " if below else arrow
            line += spell_node(node, names).to(lang)
        yield line + count


def as_questions(tree, names, lang, rng):
    margin, (arrow, count), sign = _margins(rng), _ending(rng), rng.choice(["?", "", ":"])
    for path, node in _shuffled(tree, rng):
        branch = spell_branch(path[-1], names).to(lang) + arrow if path else ""
        title = spell_node(node, names).to(lang) + ("" if isinstance(node, Leaf) else sign)
        yield margin(len(path)) + branch + title + count


def as_drawing(tree, names, lang, _rng):
    yield listing(outline(tree, names, lang))


def as_dict(tree, names, lang, rng):
    def nested(node):
        if isinstance(node, Leaf):
            return spell(node.label, names).to(lang)
        below = {spell_branch(c, names).to(lang): nested(child) for c, child in branches(node)}
        return {spell(node.attribute, names).to(lang): below}

    write = rng.choice([repr, pprint.pformat, json.dumps, lambda d: json.dumps(d, indent=2)])
    yield write(nested(tree))


NOTATIONS = [as_rules, as_conditions, as_questions, as_drawing, as_dict]


@pytest.fixture(scope="module")
def written():
    """Problems, each with a right tree in a notation drawn at random."""
    seeds = 30 if THOROUGH else 3
    problems = [*drawn("tree", seeds), *drawn("tree", seeds, numeric=True), pinned("tree", AGES)]
    rng, texts = random.Random(0), []
    for problem in problems:
        (part,) = problem.parts
        tree = read_tree(part.answer.en, Table(part.columns, part.rows), part.names)
        for notation in NOTATIONS * 6:
            lines = notation(tree, part.names, rng.choice(LANGUAGES), rng)
            text = rng.choice(["\n", "\r\n", "\n\n"]).join(lines)
            texts.append((problem, textwrap.indent(text, rng.choice(["", "    "]))))
    return texts


def test_a_right_tree_in_any_notation_earns_full_marks(written):
    for problem, text in written:
        for result in (marks(problem, tree=text)["tree"], on_a_sheet(problem, text)):
            # A fingerprint is made of the rules that were read, so it is the same in all notations.
            assert (result.credit, result.read) == (1, problem.parts[0].answer), text


def test_a_damaged_tree_gets_a_mark_or_a_message(written):
    rng, pieces = random.Random(0), [*"{}[]():,'\"\\|-?≠=<>\n\t 1", "null", "\\ud83d", "R1:", ""]
    for problem, text in written * 3:
        damaged = list(text)
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(damaged) + 1)
            damaged[at : at + rng.choice([0, 1, 9])] = [rng.choice(pieces)]
        result = marks(problem, tree="".join(damaged))["tree"]
        assert result.read or result.note.pt.encode()


def test_a_name_that_looks_like_a_bullet_or_a_count_is_a_name():
    problem, rng = pinned("tree", SIGNS), random.Random(0)
    (part,) = problem.parts
    tree = read_tree(part.answer.en, Table(part.columns, part.rows), {})
    assert len(list(walk(tree))) > 4
    for notation in NOTATIONS * 20:
        text = "\n".join(notation(tree, {}, "en", rng))
        assert marks(problem, tree=text)["tree"].read == write_rules(tree, {}), text


@pytest.mark.parametrize("options", [{}, {"show_weights": True}, {"spacing": 1, "decimals": 4}])
@pytest.mark.parametrize("classes", [("no", "yes"), (0.0, 1.0)])
def test_scikit_learns_text(options, classes):
    rng = random.Random(1)
    rows = [[rng.randint(-9, 9), rng.randint(0, 50) / 10, rng.choice(classes)] for _ in range(12)]
    model = DecisionTreeClassifier(criterion="entropy", random_state=0)
    model.fit([row[:2] for row in rows], [row[2] for row in rows])
    problem = pinned("tree", {"columns": ["size (cm)", "age", "y"], "rows": rows})
    text = export_text(model, feature_names=["size (cm)", "age"], **options)
    assert on_a_sheet(problem, text).verdict == "correct"
    assert "feature_names" in on_a_sheet(problem, export_text(model, **options)).note.en


def test_a_negation_is_the_one_value_that_it_leaves():
    assert mark(TENNIS, "wind_weak <= 0.50: no\nwind_weak > 0.50: yes").read.en == (
        "wind = strong -> no\nwind = weak -> yes"
    )
    # No cool and humid day is in the table.
    result = mark(TENNIS, "humidity = high & temperature <> hot -> no")
    assert result.read.en == "humidity = high & temperature = mild -> no"


def test_a_null_leaf_is_no_branch():
    assert "missing-branch" in mark(TENNIS, WEKA.replace("yes (4.0)", "null")).mistakes


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("outlook = sunny\nhumidity = high -> no", 1, "indent its branches"),
        ("outlook = rain -> no\n  wind = weak -> no", 2, "line 1 asks about outlook"),
        ("outlook = rain\n  no\nwind = weak\n  no", 3, "line 1 asks about outlook"),
        ("outlook?\n  high -> no", 2, "“high” is not a value of outlook"),
        ("outlook?\n  rain -> wind?\n  sunny -> no", 2, "indent its branches"),
        ("wind = weak -> yes (if humidity = 3)", 1, "not a value of play"),
        ("wind = weak -> yes\nelse -> no", 2, "own condition"),
        ("wind = weak?\n  yes -> yes\n  no -> no", 1, "own condition"),
        ("wind = weak\n  yes: no\n  no: yes", 2, "own condition"),
        ("{'wind = weak': {True: 'yes', False: 'no'}}", 1, "own condition"),
        ("|--- wind = weak\n|   |--- class: 1", 2, "“1” is not a value of play"),
        ("|--- wind = weak\n|   |--- truncated branch of depth 2", 2, "unfinished"),
        ("outlook_rain <= 0.50: no", 1, "“not rain” does not single out one value"),
        ("{'wind': {'weak': 'yes',\n'weak': 'no'}}", 2, "another class"),
        ("{'wind': {'weak': 'yes'\n'strong': 'no'}}", 2, "the dict breaks off"),
        ("{'wind': {'weak': 'yes'}", 1, "the dict breaks off"),
        ("{'wind': {'weak': 'yes'}}\nwind = strong -> no", 2, "the dict breaks off"),
        ("".join(f"{' ' * k}wind = weak\n" for k in range(31)), 31, "at most 30 conditions"),
        ("{'wind': {'weak': " * 500 + "'no'" + "}}" * 500, 1, "at most 30 conditions"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_unclear_is_refused_with_its_line_and_cause(text, line, cause):
    result = marks(TENNIS_TREE, tree=text)["tree"]
    assert result.verdict == "unreadable"
    assert result.note.en.startswith(f"Line {line} ")
    assert cause in result.note.en


@pytest.mark.parametrize("start", ["", "{", "{'wind':", "wind?\n x"])
def test_a_long_run_of_any_piece_is_refused(start):
    for piece in ["{", "{'", ": ", "| ", "- ", "-", "1.", "(1)", "(", "\\", " \n", "“", "wind?\n"]:
        text = start + piece * (19_000 // len(piece)) + "x"
        assert marks(TENNIS_TREE, tree=text)["tree"].verdict == "unreadable"
