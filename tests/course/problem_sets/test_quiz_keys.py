"""Editing `questions.toml` after a set has issued one of its questions."""

import pytest

from tests.course.adjustments.courses import WRITTEN, written
from tests.courses import make_course, write

QUESTION = """
[leaf]
section = "3.10"
ask = "Which class does a leaf predict?"
answer = "The commonest."

[leaf.closed.rule]
ask = "A leaf predicts…"
"""
FORMS = {
    "single": ('right = ["rarest"]\nwrong = ["commonest"]', "commonest", "rarest"),
    "true-false": ('right = ["rarest"]\nwrong = ["commonest"]', "commonest", "rarest"),
    "order": ('order = ["last", "first"]', "first", "last"),
}
ITEM = 'item = [{ id = "q1", kind = "review", question = "leaf" }]'


def course_asking(tmp_path, form):
    course = make_course(tmp_path, ITEM, students=1)
    bank = write(course.folder / "questions.toml", QUESTION + form)
    key = course.json("show", "hw1", "--student", "001", "--key")[0]["parts"][0]["key"]
    return course, bank, key


@pytest.mark.parametrize("type", FORMS)
def test_a_mended_key_is_noticed_and_applied_by_a_regrade_alone(tmp_path, type):
    lists, one, other = FORMS[type]
    course, bank, key = course_asking(tmp_path, f'type = "{type}"\n{lists}')
    course.submit(f"[q1]\nanswer = {key.translate(str.maketrans('AB', 'BA'))}")
    assert course.run("grades", "hw1").stderr == ""
    mended = lists.replace(one, "@").replace(other, one).replace("@", other)
    write(bank, f'{QUESTION}type = "{type}"\n{mended}')
    assert "the key of `leaf` changed" in course.run("grades", "hw1").stderr
    assert course.standing()[0] == 0
    course.run("regrade", "hw1", "--apply")
    assert course.standing()[0] == 1
    assert course.run("grades", "hw1").stderr == ""


@pytest.mark.parametrize("words", ["Which class", "A leaf predicts", "commonest"])
def test_new_words_are_noticed_and_never_applied(tmp_path, words):
    form = FORMS["single"][0]
    course, bank, key = course_asking(tmp_path, form)
    course.submit(f"[q1]\nanswer = {key}")
    write(bank, (QUESTION + form).replace(words, "Something else"))
    assert "`leaf` was reworded" in course.run("grades", "hw1").stderr
    assert "`leaf` was reworded" in course.run("doctor").stdout
    assert course.json("regrade", "hw1", "--apply")["keys"] == 0


def test_a_key_that_moved_to_a_choice_nobody_saw_stays_and_is_listed(tmp_path):
    course, bank, _ = course_asking(tmp_path, FORMS["single"][0])
    write(bank, QUESTION + 'right = ["another"]\nwrong = ["commonest", "rarest"]')
    report = course.json("regrade", "hw1", "--apply")
    assert report["keys"] == 0
    assert "annul" in report["attention"][0]


def test_no_question_of_the_bank_seems_edited_when_it_is_not(tmp_path):
    course = make_course(tmp_path, 'item = [{ id = "q1", kind = "review" }]', students=150)
    write(course.folder / "questions.toml", "")
    course.run("generate", "hw1", "--out", tmp_path / "handouts")
    done = course.run("regrade", "hw1", "--jobs", 1)
    assert (done.stdout, done.stderr) == ("Nothing changes.\n", "")


def test_a_written_question_that_everyone_shares_needs_no_handout(tmp_path):
    course = make_course(tmp_path, WRITTEN)
    assert course.submit(written("One class."))["items"][0]["parts"][0]["verdict"] == "pending"
