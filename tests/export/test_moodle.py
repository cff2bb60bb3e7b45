"""Moodle XML obeys Moodle's import rules, and marks as we do."""

import base64
import re
from dataclasses import replace
from functools import cache
from itertools import permutations
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup

from exercises.parts import Choice, Number, Order, Threshold, letters
from exercises.text import LANGUAGES, Text
from grader.export.moodle import moodle_xml
from tests.export.importers import GAP, moodle_fields, moodle_questions, shown
from tests.export.sets import AWKWARD, bank_of, choice, full_bank, likely_numbers, ours, with_parts
from tests.problems import LIBRARY, drawn, pinned

FRACTIONS = {0, 5, 10, 11.11111, 12.5, 14.28571, 16.66667, 20, 25, 30, 33.33333, 40, 50, 60}
FRACTIONS |= {66.66667, 70, 75, 80, 83.33333, 90, 100}


@cache
def exported(lang="en"):
    """Each problem of the full bank, with its question."""
    categories = moodle_questions(moodle_xml(full_bank(), LIBRARY, lang).data)
    return [
        pair
        for group, questions in zip(full_bank().groups, categories.values(), strict=True)
        for pair in zip(group.problems, questions, strict=True)
    ]


def fields(*types, lang="en"):
    found = [
        (problem, part, field)
        for problem, question in exported(lang)
        for part, field in zip(problem.parts, moodle_fields(question), strict=True)
        if isinstance(part, types)
    ]
    assert found
    return found


def only_question(problem, lang="en"):
    ((question,),) = moodle_questions(moodle_xml(bank_of(q=[problem]), LIBRARY, lang).data).values()
    return question


def test_text_is_in_cdata_since_the_importer_drops_spaces_next_to_entities():
    title = "A & é ]]\x00> <b> ]]> B"
    data = moodle_xml(replace(full_bank(), title=title), LIBRARY, "pt-BR").data
    assert all("A & é ]]> <b> ]]> B" in category for category in moodle_questions(data))
    assert b"&" not in re.sub(rb"(?s)<!\[CDATA\[.*?\]\]>", b"", data)


def test_a_numerical_question_asks_for_the_point_which_every_language_reads():
    numerical = [q for _, q in exported("pt-BR") if q.get("type") == "numerical"]
    assert numerical
    assert all("com ponto decimal" in q.findtext("questiontext/text") for q in numerical)


def test_each_part_becomes_the_question_type_that_fits_it():
    found = {(q.get("type"), p.parts[0].type) for p, q in exported() if len(p.parts) == 1}
    assert found == {
        ("numerical", "number"),
        ("numerical", "threshold"),
        ("multichoice", "choice"),
        ("cloze", "choice"),  # eleven right options have no fraction in Moodle's list
        ("shortanswer", "order"),
        ("essay", "text"),
    }
    assert {q.get("type") for p, q in exported() if len(p.parts) > 1} == {"cloze"}


def test_every_question_has_its_own_name_its_points_and_a_worked_solution():
    names = [question.findtext("name/text") for _problem, question in exported()]
    assert all(names)
    assert len(set(names)) == len(names)
    assert all(question.findtext("defaultgrade") == "2" for _problem, question in exported())
    solution = only_question(pinned("entropy", counts=[9, 5])).findtext("generalfeedback/text")
    assert r"\approx 0.940" in solution


def test_a_slash_in_the_title_nests_no_category_and_control_characters_are_dropped():
    bank = bank_of("/Lista 1/2 <ação>\x01/", q1=[drawn("gini")], q2=[drawn("gini")])
    assert list(moodle_questions(moodle_xml(bank, LIBRARY, "en").data)) == [
        f"$course$/top/Lista 1//2 <ação>// (hw1)/{id}" for id in ("q1", "q2")
    ]


def test_fractions_come_from_moodles_list_and_right_choices_total_100():
    for _problem, question in exported():
        fractions = [float(answer.get("fraction")) for answer in question.iter("answer")]
        assert set(map(abs, fractions)) <= FRACTIONS
        if question.get("type") == "multichoice":
            assert len(fractions) >= 2
            single = question.findtext("single") == "true"
            total = max(fractions) if single else sum(f for f in fractions if f > 0)
            assert total == pytest.approx(100, abs=0.001)


def test_a_gap_has_a_whole_weight_a_known_type_and_a_right_answer():
    for problem, question in exported():
        if question.get("type") == "cloze":
            gaps = GAP.findall(question.findtext("questiontext/text"))
            assert [weight for weight, _type, _answers in gaps] == ["1"] * len(problem.parts)
            for field in moodle_fields(question):
                assert field.type in ("numerical", "shortanswer", "multichoice_v", "multiresponse")
                assert any(answer.fraction == 100 for answer in field.answers)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_numbers_have_points_and_run_from_the_key_to_the_wildcard(lang):
    for _problem, _part, field in fields(Number, Threshold, lang=lang):
        *values, rest = field.answers
        assert (values[0].fraction, rest.text, rest.fraction) == (100, "*", 0)
        assert all(re.fullmatch(r"-?\d+(\.\d+)?", answer.text) for answer in values)
        assert values == sorted(values, key=lambda answer: -answer.fraction)
        assert len({(answer.text, answer.tolerance) for answer in values}) == len(values)


def test_a_typed_number_gets_our_marks_and_our_explanation():
    credits = set()
    for problem, part, field in fields(Number, Threshold, lang="pt-BR"):
        for typed in likely_numbers(part):
            answer = field.mark(typed)
            theirs = answer.fraction / 100, answer.feedback
            assert theirs == ours(problem, part, typed, "pt-BR"), (problem.data, part.id, typed)
            credits.add(theirs[0])
    assert credits == {0, 0.5, 1}


def test_coinciding_mistakes_share_one_answer_and_the_key_beats_a_mistake():
    gain = moodle_fields(only_question(pinned("gain", children=[[6, 2], [3, 3]])))[-1]
    for mistake in ("sign", "reversed-gain"):
        assert LIBRARY.mistakes[mistake].explanation.en in gain.mark("-0.048").feedback
    # For (1, 1), the share of either class equals the Gini impurity, and so do some mistakes.
    problem = pinned("gini", counts=[1, 1])
    assert (0.5,) in problem.parts[0].wrong.values()
    assert moodle_fields(only_question(problem))[0].mark("0.5").fraction == 100


def test_a_choice_gets_our_marks_and_our_explanation():
    for problem, part, field in fields(Choice):
        for letter, option, answer in zip(
            letters(part.options), part.options, field.answers, strict=True
        ):
            assert answer.text.endswith(" ".join(option.label.en.split()))
            assert (answer.fraction > 0) == option.right
            if not part.several:
                assert (answer.fraction / 100, answer.feedback) == ours(problem, part, letter)
            elif not option.right:
                assert (answer.fraction, answer.feedback) == (-100, ours(problem, part, letter)[1])


def test_an_order_gets_our_marks_with_ties_either_way():
    for problem, part, field in fields(Order):
        for order in permutations(letters(part.options)):
            credit, explanation = ours(problem, part, "; ".join(order))
            for typed in ("".join(order).lower(), "; ".join(order)):
                answer = field.mark(typed)
                assert (answer.fraction / 100 if answer else 0) == credit
                assert not answer or answer.feedback == explanation


def test_an_essay_gives_its_marker_the_model_answer_and_the_rubric():
    problem = drawn("review", form="written", question="pure-node")
    question, (part,) = only_question(problem, "pt-BR"), problem.parts
    assert question.findtext("responseformat") == "plain"
    for text in (part.answer, *part.rubric):
        assert text.pt in shown(question.findtext("graderinfo/text"))


@pytest.mark.parametrize("lang", LANGUAGES)
def test_text_stands_by_itself_with_every_picture_attached(lang):
    pictures = 0
    for _problem, question in exported(lang):
        for holder in (question.find("questiontext"), question.find("generalfeedback")):
            source = holder.findtext("text")
            page = BeautifulSoup(source, "html.parser")
            assert not page.select("svg, math, style, figure, [class], table:not([style])")
            assert "$" not in source
            assert source.count(r"\(") == source.count(r"\)")
            files = {f"@@PLUGINFILE@@/{f.get('name')}": f.text for f in holder.iter("file")}
            assert {image["src"] for image in page.select("img")} == set(files)
            assert all(image["alt"] for image in page.select("img"))
            for content in files.values():
                svg = ElementTree.fromstring(base64.b64decode(content))
                assert (svg.tag, "viewBox" in svg.attrib) == ("{http://www.w3.org/2000/svg}svg", 1)
                pictures += 1
    assert pictures


def test_nodes_become_a_table_of_their_counts():
    text = only_question(pinned("gain", children=[[6, 2], [3, 3]])).findtext("questiontext/text")
    rows = BeautifulSoup(text, "html.parser").select("tbody tr")
    assert [[cell.text for cell in row] for row in rows] == [
        ["Parent", "9", "5"],
        ["Child 1", "6", "2"],
        ["Child 2", "3", "3"],
    ]


def test_an_instructors_words_stay_words_in_a_cloze_and_out_of_it():
    rows = [[AWKWARD, "x", "yes"], ["plain", "x", "no"], ["plain", "y", "no"]]
    question = only_question(pinned("root", table={"columns": ["a", "b", "c"], "rows": rows}))
    assert len(moodle_fields(question)) == 3
    assert AWKWARD in shown(GAP.sub("", question.findtext("questiontext/text")))
    part = choice([1, 0], several=False, why=Text.same(AWKWARD))
    for parts in ([part], [part, choice([0, 1], "other")]):
        assert moodle_fields(only_question(with_parts(*parts)))[0].answers[0].feedback == AWKWARD
