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
def test_new_words_reach_the_student_and_leave_no_notice(tmp_path, words):
    form = FORMS["single"][0]
    course, bank, key = course_asking(tmp_path, form)
    course.submit(f"[q1]\nanswer = {key}")
    write(bank, (QUESTION + form).replace(words, "Something else"))
    shown = course.run("show", "hw1", "--student", "001")
    is_shown = words != "Which class"  # the closed form takes the open question's place
    assert ("read “Something else" in " ".join(shown.stdout.split())) == is_shown
    assert shown.stderr == ""
    assert course.json("regrade", "hw1", "--apply")["keys"] == 0
    assert course.standing()[0] == 1


def test_a_form_of_another_type_is_noticed_until_the_release(tmp_path):
    form = FORMS["single"][0]
    course, bank, _ = course_asking(tmp_path, form)
    write(bank, f'{QUESTION}type = "several"\n{form}')
    assert "`leaf` no longer has the form" in course.run("doctor").stdout
    course.run("release", "hw1")
    assert course.run("grades", "hw1").stderr == ""


def test_a_mended_number_is_applied_by_a_regrade(tmp_path):
    course, bank, _ = course_asking(tmp_path, 'type = "number"\nvalue = 2')
    course.submit("[q1]\nanswer = 3")
    write(bank, f'{QUESTION}type = "number"\nvalue = 3')
    assert "the key of `leaf` changed" in course.run("grades", "hw1").stderr
    assert course.standing()[0] == 0
    course.run("regrade", "hw1", "--apply")
    assert (course.standing()[0], course.run("grades", "hw1").stderr) == (1, "")


def test_a_key_that_moved_to_a_choice_nobody_saw_stays_and_is_listed(tmp_path):
    course, bank, _ = course_asking(tmp_path, FORMS["single"][0])
    write(bank, QUESTION + 'right = ["another"]\nwrong = ["commonest", "rarest"]')
    report = course.json("regrade", "hw1", "--apply")
    assert report["keys"] == 0
    assert "annul" in report["attention"][0]
    course.run("annul", "hw1", "q1", "--reason", "No right choice")
    assert course.run("grades", "hw1").stderr == ""


def test_no_question_of_the_bank_seems_edited_when_it_is_not(tmp_path):
    course = make_course(tmp_path, 'item = [{ id = "q1", kind = "review" }]', students=150)
    write(course.folder / "questions.toml", "")
    course.run("generate", "hw1", "--out", tmp_path / "handouts")
    done = course.run("regrade", "hw1", "--jobs", 1)
    assert (done.stdout, done.stderr) == ("Nothing changes.\n", "")


def test_a_written_question_that_everyone_shares_needs_no_handout(tmp_path):
    course = make_course(tmp_path, WRITTEN)
    assert course.submit(written("One class."))["items"][0]["parts"][0]["verdict"] == "pending"
