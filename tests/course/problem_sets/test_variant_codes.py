"""An unnamed paper belongs to a student only while an answer of theirs to it stands."""

import pytest

from tests.courses import make_course

WHY = ("--reason", "Another's code")


@pytest.fixture
def course(tmp_path):
    course = make_course(tmp_path, '[[item]]\nid = "q1"\nkind = "gini"\n')
    course.own = course.key_sheet()
    course.run("generate", "hw1", "--out", tmp_path / "out", "--variants", 1)
    (folder,) = (tmp_path / "out").glob("variant-*")
    course.header = f"variant = {folder.name.removeprefix('variant-')}\n"
    return course


@pytest.mark.parametrize("rest", ["[q1]\ngini = ???\n", "[q1]\ngini =\n", "[q9]\ngini = 0.4\n"])
def test_a_refused_sheet_claims_no_paper(course, rest):
    assert "Nothing was stored" in course.submit(course.header + rest, status=1)
    course.submit(course.header + "[q1]\ngini = 0.4\n", student="002")
    assert course.submit(course.own)["points"] == 1


def test_voiding_a_wrong_claim_frees_the_paper_for_its_owner(course):
    sheet, attempt = course.header + "[q1]\ngini = 0.9\n", ("--student", "001", "--attempt", 1)
    course.submit(sheet)
    assert "another student's paper" in course.submit(sheet, student="002", status=1)
    course.run("void", "hw1", *attempt, *WHY)
    course.run("void", "hw1", *attempt, "--undo", *WHY)
    assert course.standing() == (0, 1, False)
    course.run("void", "hw1", *attempt, *WHY)
    course.submit(sheet, student="002")
    assert course.submit(course.own)["points"] == 1
    assert (
        "cannot be undone" in course.run("void", "hw1", *attempt, "--undo", *WHY, status=1).stderr
    )
    assert course.json("regrade", "hw1")["attention"] == []
