"""The QTI zip obeys Canvas's import rules, and accepts just what we accept."""

import re
from functools import cache
from itertools import combinations, permutations

import pytest
from bs4 import BeautifulSoup

from exercises.parts import Choice, Number, Order, Threshold, letters
from exercises.text import LANGUAGES, Text
from grader.export.qti import qti_zip
from tests.export.importers import (
    canvas_accepts,
    canvas_accepts_number,
    canvas_field,
    canvas_groups,
    shown,
    unzip,
)
from tests.export.sets import AWKWARD, bank_of, choice, full_bank, likely_numbers, ours, with_parts
from tests.problems import LIBRARY, drawn, pinned


@cache
def files(lang="en"):
    return unzip(qti_zip(full_bank(), LIBRARY, lang).data)


def items(*types, lang="en"):
    """Each problem whose final part has one of these types, with that part and its item."""
    groups = canvas_groups(files(lang))
    found = [
        (problem, problem.parts[-1], item)
        for group in full_bank().groups
        for problem, item in zip(group.problems, groups[group.id].findall("item"), strict=True)
        if isinstance(problem.parts[-1], types or object)
    ]
    assert found
    return found


def only_item(problem, title="Quiz"):
    export = qti_zip(bank_of(title, q=[problem]), LIBRARY, "en")
    return canvas_groups(unzip(export.data))["q"].find("item")


def test_the_manifest_lists_every_file_and_the_settings_match_the_quiz():
    manifest = files()["imsmanifest.xml"]
    assert manifest.get("xmlns") == "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
    assert {f.get("href") for f in manifest.iter("file")} == set(files()) - {"imsmanifest.xml"}
    resources = {resource.get("identifier"): resource for resource in manifest.iter("resource")}
    assert len(resources) == len(files()) - 1
    quiz = manifest.find(".//resource[@type='imsqti_xmlv1p2']")
    id = quiz.get("identifier")
    questions = files()[f"{id}/{id}.xml"]
    settings = files()[resources[quiz.find("dependency").get("identifierref")].get("href")]
    assert questions.get("xmlns") == "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
    assert settings.get("xmlns") == "http://canvas.instructure.com/xsd/cccv1p0"
    assert settings.get("identifier") == questions.find("assessment").get("ident") == id
    assert settings.findtext("quiz_type") == "assignment"
    assert float(settings.findtext("points_possible")) == 2 * len(full_bank().groups)


def test_each_item_is_a_group_that_draws_one_variant():
    groups = canvas_groups(files())
    assert list(groups) == [group.id for group in full_bank().groups]
    for group in groups.values():
        assert group.findtext(".//selection_number") == "1"
        assert group.findtext(".//points_per_item") == "2"


def test_idents_are_unique_and_all_feedback_is_linked():
    tags = ("section", "item", "response_label")
    groups = canvas_groups(files()).values()
    idents = [e.get("ident") for group in groups for e in group.iter() if e.tag in tags]
    assert len(set(idents)) == len(idents)
    for _problem, _part, item in items():
        names = {feedback.get("ident") for feedback in item.iter("itemfeedback")}
        choices = {f"{label.get('ident')}_fb" for label in item.iter("response_label")}
        assert names == {link.get("linkrefid") for link in item.iter("displayfeedback")}
        assert names - choices == {"general_fb"}


def test_another_quiz_gets_another_identifier_so_that_it_overwrites_nothing():
    first, again, other = (only_item(drawn("gini", seed)).get("ident") for seed in (1, 1, 2))
    assert first == again != other


def test_each_final_part_becomes_the_question_type_that_fits_it():
    assert {(part.type, canvas_field(item, "question_type")) for _, part, item in items()} == {
        ("number", "numerical_question"),
        ("threshold", "numerical_question"),
        ("choice", "multiple_choice_question"),
        ("choice", "multiple_answers_question"),
        ("order", "short_answer_question"),
        ("text", "essay_question"),
    }


def test_a_stepwise_problem_says_that_it_asks_for_its_final_part():
    text = shown(only_item(drawn("regression")).findtext("presentation/material/mattext"))
    assert " ".join(text.split()).endswith("Only this answer is asked for here: Reduction")


def test_no_range_holds_a_wrong_answer_and_every_right_one_is_in_a_range():
    for problem, part, item in items(Number, Threshold, lang="pt-BR"):
        for typed in likely_numbers(part):
            right = ours(problem, part, typed)[0] == 1
            assert canvas_accepts_number(item, typed) == right, (problem.data, typed)
        for bound in (*item.iter("vargte"), *item.iter("varlte")):
            assert re.fullmatch(r"-?\d+(\.\d{1,4})?", bound.text)
            assert ours(problem, part, bound.text)[0] == 1


def test_a_tolerance_finer_than_canvas_reads_still_accepts_the_key():
    problem = pinned("regression", children=[[1, 2, 4], [7, 8, 8]], tolerance=1e-7)
    assert canvas_accepts_number(only_item(problem), problem.parts[-1].key)


def test_a_choice_gets_our_marks_and_our_explanation():
    for problem, part, item in items(Choice):
        labels = [label.get("ident") for label in item.iter("response_label")]
        idents = dict(zip(letters(part.options), labels, strict=True))
        cardinality = item.find(".//response_lid").get("rcardinality")
        assert cardinality == ("Multiple" if part.several else "Single")
        sizes = (1, 2, 3, len(labels) - 1, len(labels)) if part.several else (1,)
        for chosen in (c for size in sizes for c in combinations(idents, size)):
            credit, explanation = ours(problem, part, ";".join(chosen))
            assert canvas_accepts(item, *map(idents.get, chosen)) == (credit == 1)
            if not part.several:
                feedback = item.findtext(f"itemfeedback[@ident='{idents[chosen[0]]}_fb']//mattext")
                assert shown(feedback) == explanation


def test_an_order_gets_our_marks_with_ties_either_way():
    for problem, part, item in items(Order):
        for order in map("".join, permutations(letters(part.options))):
            assert canvas_accepts(item, order) == (ours(problem, part, ";".join(order))[0] == 1)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_picture_is_in_the_zip_and_has_its_words(lang):
    images = [
        image
        for _problem, _part, item in items(lang=lang)
        for text in item.iter("mattext")
        for image in BeautifulSoup(f"<div>{text.text}</div>", "html.parser").select("img, svg")
    ]
    assert images
    assert all(image["alt"] for image in images)
    zipped = {f"%24IMS-CC-FILEBASE%24/{name}" for name in files(lang) if name.startswith("images/")}
    assert {image["src"] for image in images} == zipped


def test_an_instructors_words_stay_words():
    part = choice([1, 0], several=False, why=Text.same(AWKWARD))
    item = only_item(with_parts(part), title=f'"{AWKWARD}\x0b')
    assert shown(item.findall("itemfeedback//mattext")[1].text) == AWKWARD
