import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.decoding import decode
from grader.marking.parse_sheet import MAX_SHEET, Header, read_header, read_sheet
from grader.render.answer_sheet import answer_sheet
from grader.render.paper import Paper, PaperItem
from tests.problems import LIBRARY, drawn, pinned

ITEMS = {
    "q1": pinned("gain", children=[[6, 2], [3, 3]]).parts,
    "q5": drawn("tree").parts,
    "q6": drawn("purity").parts,
    "q7": drawn("review", form="written").parts,
}
SHEET = """\
set = hw1
student = 00123

[q1]
parent = 0,940     # comments and blank parts are fine
gain =

[q5]
tree =
outlook = overcast -> yes
outlook = sunny & humidity <= 77,5 -> yes  # a comment

[q7]
answer =
Não há mistura: # isto é texto
[e isto também]

[q6]
order = C; A; B
"""
TYPED = {
    "q1": {"parent": "0,940"},
    "q5": {"tree": "outlook = overcast -> yes\noutlook = sunny & humidity <= 77,5 -> yes"},
    "q7": {"answer": "Não há mistura: # isto é texto\n[e isto também]"},
    "q6": {"order": "C; A; B"},
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_sheet_reads_the_same_however_it_was_saved(encoding, newline):
    text = decode(SHEET.replace("\n", newline).encode(encoding))
    sheet = read_sheet(text, ITEMS)
    assert (sheet.typed, sheet.faults) == (TYPED, [])
    assert read_header(text) == Header("hw1", "00123")


@pytest.mark.parametrize(
    "text",
    [
        "Minha lista\nNome: Student 01\n[ Q1 ]\nGain=0,048",
        "[q1]\n\u200bgain\u00a0=\u00a00,048#pronto",
        "[q1]\nganho: 0,048",
        "[q1]\ngain =\n\n0,048",
        "[q1]\ngain =\n[q1]\ngain = 0,048\ngain = 0,048",
    ],
)
def test_a_sheet_may_be_typed_on_a_phone(text):
    sheet = read_sheet(text, ITEMS)
    assert (sheet.typed, sheet.faults) == ({"q1": {"gain": "0,048"}}, [])


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("[q9]\ngain = 1", "Line 1: there is no item [q9]"),
        ("[q1]\n\ngian = 1", "Line 3: write “name = answer”"),
        ("[q1]\ngain = 1\n2", "Line 3: write “name = answer”"),
        ("[q1]\ngain = 1\ngain = 2", "Line 3: gain has two answers"),
        ("gain = 1\n[q1]", "Line 1: this answer needs its item"),
        ("#" * (MAX_SHEET + 1), "at most"),
    ],
    ids=range(6),
)
def test_no_answer_is_dropped_in_silence(text, says):
    (fault,) = read_sheet(text, ITEMS).faults
    assert says in fault.en


ESSAY = "[q7]\nanswer = It is pure.\n"


@pytest.mark.parametrize(
    "heading",
    [
        *("[q1] Questão 1", "[q1]:", "[question 1]", "[Questão 01]", "[1]", "**[Q 1]**", "[q1"),
        *("q1:", "(q1)", "Questão 1", "## Q1", "# [q1]", "[[q1]] # ganho", "\uff3bq1\uff3d"),
    ],
)
@pytest.mark.parametrize("before", [ESSAY, "[q6]\norder = ABC\n", "[q5]\ntree =\n"], ids=range(3))
def test_a_heading_is_read_however_it_is_spelled(before, heading):
    sheet = read_sheet(f"{before}{heading}\ngain = 0,048", ITEMS)
    expected = read_sheet(before, ITEMS).typed | {"q1": {"gain": "0,048"}}
    assert (sheet.typed, sheet.faults) == (expected, [])


def test_an_answer_may_follow_its_heading_on_one_line():
    assert read_sheet("[q1]: gain = -0,5", ITEMS).typed == {"q1": {"gain": "-0,5"}}


def test_a_number_that_two_items_share_is_no_heading():
    sheet = read_sheet("[question 1]\ngain = 1", {"q1": ITEMS["q1"], "ex1": ITEMS["q1"]})
    assert (sheet.typed, len(sheet.faults)) == ({}, 1)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (ESSAY + "[question 2]\n0,5", "Line 3: there is no item [question 2]"),
        (ESSAY + "[q6] C; A; B", "Line 3: put [q6] on a line of its own"),
        (ESSAY + "Now the first:\ngain = 0,048", "Line 4: this looks like an answer to q1"),
        (ESSAY + "import math\ndef entropy(c):\n  x = 1", "Line 4: this is code"),
        ("[q1]\ngain = 1\ndef entropy(c):\n  x = 1", "Line 3: this is code"),
        ("def entropy(c):\n  return 1\n[q1]", "Line 1: this is code"),
        ("[q1]\nThe next one:\ngain = 1", "Line 2: write “name = answer”"),
        ("[q1]\n# gain = 0,048", "Line 2: what follows a # is not read, and gain is blank"),
        ("[q1]\ngain = # 0,048", "Line 2: what follows a #"),
        ("[q5]\ntree =\n# outlook = sunny -> no", "Line 3: what follows a #"),
        ("[q1]\nweighted = # 0,892", "Line 2: what follows a # is not read, and weighted is"),
        ("[q1]\nparent = 1 # gain = 0,048", "Line 2: what follows a # is not read, and gain is"),
        ("# [q1]\n# gain = 0,048\n[q6]", "Line 2: what follows a # is not read, and gain is"),
        ("q6: C; A; B\n[q1]", "Line 1: this answer needs its item"),
        ("q1.gain = 1\n[q1]", "Line 1: this answer needs its item"),
        ("0,048\n[q1]", "Line 1: this answer needs its item"),
        ("It is pure. " * 12 + "\n[q7]", "Line 1: this answer needs its item"),
    ],
    ids=range(17),
)
def test_text_that_has_no_place_is_a_fault(text, says):
    (fault,) = read_sheet(text, ITEMS | {"code": drawn("code").parts}).faults
    assert says in fault.en
    assert fault.pt.partition(":")[2] != fault.en.partition(":")[2]


def test_a_title_or_a_remark_after_an_answer_is_no_answer():
    text = "# Gain: 2\n[q1]\nparent = 0,94 # 0,9403\nchild1 = 1 # gain = parent - weighted"
    assert read_sheet(text, ITEMS).faults == []


def test_prose_and_remarks_are_no_faults():
    prose = "[1] Quinlan, 1986\n[9, 5]\n5\ngain = 0 here\ndef entropy(c):"
    text = f"00123\n-----\n[q1]\n# não sei o resto\n# gain = 1\ngain = 0\n[q7]\nanswer =\n{prose}"
    sheet = read_sheet(text, ITEMS | {"code": drawn("code").parts}, answered=["code"])
    assert (sheet.typed["q7"], sheet.faults) == ({"answer": prose}, [])


@pytest.mark.parametrize("lang", ["en", "pt-BR"])
def test_an_untouched_starter_holds_no_answer(lang):
    problems = {kind: drawn(kind) for kind in LIBRARY.kinds} | {
        "w": drawn("review", form="written")
    }
    questions = tuple(PaperItem(id, 1, problem) for id, problem in problems.items())
    text = answer_sheet(Paper("hw1", "Lista 1", questions[::-1], "00123"), lang)
    sheet = read_sheet(text, {id: problem.parts for id, problem in problems.items()})
    assert (sheet.typed, sheet.faults) == ({}, [])
    assert read_header(text) == Header("hw1", "00123")

    head, bracket, body = text.partition("[")
    on_labels, count = re.subn(r"(?m)^#.*", r"\g<0> B", body)
    sheet = read_sheet(head + bracket + on_labels, {id: p.parts for id, p in problems.items()})
    assert len(sheet.faults) == count


@given(st.lists(st.sampled_from(SHEET.splitlines()) | st.text()).map("\n".join))
def test_any_text_yields_only_known_parts(text):
    read_header(text)
    for item, typed in read_sheet(text, ITEMS).typed.items():
        assert set(typed) <= {part.id for part in ITEMS[item]}


ONE_PART = {"q1": ITEMS["q1"], "q2": ITEMS["q1"][:1]}


@pytest.mark.parametrize("blank", ["", "parent =\n"])
@pytest.mark.parametrize("line", ["R: 0,971", "H(3/5, 2/5) = 0,971", "Entropia do nó = 0,971"])
def test_an_item_with_one_part_takes_an_answer_with_a_label_of_its_own(blank, line):
    sheet = read_sheet(f"[q2]\n{blank}{line}", ONE_PART)
    assert (sheet.typed, sheet.faults) == ({"q2": {"parent": line}}, [])


@pytest.mark.parametrize(
    "lines",
    ["p = 0,6\nH = 0,971", "gain = 0,2", "q1: 0,2", "q1.x = 0,2", "matrícula: 12", "Nome: Ana"],
)
def test_a_labelled_line_that_may_not_be_the_answer_is_a_fault(lines):
    sheet = read_sheet(f"[q2]\n{lines}", ONE_PART)
    assert (sheet.typed, len(sheet.faults)) == ({}, len(lines.splitlines()))


def test_working_above_a_named_answer_does_not_replace_it():
    sheet = read_sheet("[q2]\np = 0,6\nparent = 0,971", ONE_PART)
    assert (sheet.typed, len(sheet.faults)) == ({"q2": {"parent": "0,971"}}, 1)
