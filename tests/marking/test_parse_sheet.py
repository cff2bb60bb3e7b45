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


@given(st.lists(st.sampled_from(SHEET.splitlines()) | st.text()).map("\n".join))
def test_any_text_yields_only_known_parts(text):
    read_header(text)
    for item, typed in read_sheet(text, ITEMS).typed.items():
        assert set(typed) <= {part.id for part in ITEMS[item]}
