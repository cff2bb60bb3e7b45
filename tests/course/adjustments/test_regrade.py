import pytest

from grader.course.adjustments import regrade as regrading
from grader.marking import job
from grader.marking.marks import PartMark
from tests.course.adjustments.courses import (
    SHARE,
    TRUE_SHARE,
    WRITTEN,
    course_with_a_wrong_key,
    every_row,
    mend_kind,
    written,
)
from tests.courses import CODE, ENTROPY, GAIN, RIGHT, make_course
from tests.problems import LIBRARY


def moves(report):
    return [(change["student"], change["before"], change["after"]) for change in report["changes"]]


def test_a_preview_writes_nothing_and_applying_twice_equals_applying_once(tmp_path):
    course = course_with_a_wrong_key(tmp_path)
    mend_kind(course)
    before = every_row(course)
    assert moves(course.json("regrade", "hw1")) == [("001", 0, 2), ("002", 2, 0)]
    assert "s1: 0 → 2 · key corrected, share wrong → correct" in course.run("regrade", "hw1").stdout
    assert every_row(course) == before

    assert moves(course.json("regrade", "hw1", "--apply")) == [("001", 0, 2), ("002", 2, 0)]
    once = every_row(course)
    assert (course.standing("001")[0], course.standing("002")[0]) == (2, 0)
    assert once["marks"][:2] == before["marks"]
    assert once["problems"] == before["problems"]
    assert course.run("regrade", "hw1", "--apply").stdout == "Nothing changes.\n"
    assert every_row(course) == once


def test_later_work_on_an_issued_paper_meets_the_corrected_key(tmp_path, monkeypatch):
    monkeypatch.setattr(regrading, "ATTEMPTS_AT_A_TIME", 2)
    course = course_with_a_wrong_key(tmp_path)
    course.run("generate", "hw1", "--out", tmp_path / "out", "--variants", 2)
    mend_kind(course)
    assert course.json("regrade", "hw1", "--apply")["keys"] == 5
    assert course.submit(TRUE_SHARE, student="003")["points"] == 2


def test_an_override_and_a_persons_mark_survive(tmp_path):
    course = course_with_a_wrong_key(tmp_path, WRITTEN)
    course.submit(written("One class only."))
    course.run("review", "hw1", input="3\n")
    course.run("override", "hw1", "s1", "--student", "002", "--points", 1.5, "--reason", "Fair")
    mend_kind(course)
    assert moves(course.json("regrade", "hw1", "--apply")) == [("001", 1.5, 3.5)]
    assert (course.standing("001"), course.standing("002")) == ((3.5, 2, False), (1.5, 1, False))


def test_with_nothing_changed_no_kind_gets_a_new_key_or_mark(tmp_path):
    items = "".join(f'[[item]]\nid = "{kind}"\nkind = "{kind}"\n' for kind in LIBRARY.kinds)
    course = make_course(tmp_path, items, students=1)
    course.submit(course.key_sheet())
    report = course.json("regrade", "hw1", "--apply")
    assert [report[name] for name in ("keys", "marks", "changes", "attention")] == [0, 0, [], []]


@pytest.mark.parametrize(
    ("marking", "says"),
    [
        (lambda parts, typed: 1 / 0, "we failed to mark it (ZeroDivisionError"),
        (lambda parts, typed: [PartMark(p.id, "unreadable") for p in parts], "no longer be read"),
        (lambda parts, typed: [PartMark(p.id, "wrong", failure="timeout") for p in parts], "short"),
    ],
)
def test_our_own_failure_never_lowers_a_grade(tmp_path, monkeypatch, marking, says):
    course = make_course(tmp_path)
    course.submit(RIGHT)
    monkeypatch.setattr(job, "mark_typed", marking)
    report = course.json("regrade", "hw1", "--apply")
    assert report["changes"] == []
    assert says in report["attention"][0]
    assert course.standing() == (5, 1, False)


def test_an_answer_that_we_once_failed_on_is_marked(tmp_path, monkeypatch):
    course = make_course(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(job, "mark_typed", lambda parts, typed: 1 / 0)
        course.grade({"001/answers.txt": RIGHT})
    assert moves(course.json("regrade", "hw1", "--apply")) == [("001", None, 5)]
    assert course.standing() == (5, 1, False)


@pytest.mark.parametrize("new", ['Number("other"', '1 / 0, Number("share"'])
def test_a_key_stays_if_its_kind_now_fails_or_asks_something_else(tmp_path, new):
    course = course_with_a_wrong_key(tmp_path)
    course.write_set(SHARE.replace("s1", "s2").partition("data")[0])
    course.submit(course.key_sheet())
    mend_kind(course, 'Number("share"', new)
    report = course.json("regrade", "hw1", "--apply")
    assert (report["keys"], report["changes"]) == (0, [])
    assert report["attention"][0].startswith("s2: the key cannot be worked out again")


def test_work_sent_while_marking_is_listed_and_caught_by_the_next_regrade(tmp_path, monkeypatch):
    course = course_with_a_wrong_key(tmp_path)
    mend_kind(course)
    mark_again = regrading._mark_again

    def with_a_latecomer(*args):
        marks = mark_again(*args)
        course.submit(TRUE_SHARE, student="002")
        return marks

    with monkeypatch.context() as patch:
        patch.setattr(regrading, "_mark_again", with_a_latecomer)
        assert "sent during the regrade" in course.json("regrade", "hw1", "--apply")["attention"][0]
    assert moves(course.json("regrade", "hw1", "--apply")) == [("002", 0, 2)]


def test_a_function_still_follows_through_from_another_after_a_regrade(tmp_path):
    gain = '[[item]]\nid = "c2"\nkind = "code"\ntask = "information_gain"\n'
    course = make_course(tmp_path, CODE + gain, students=1)
    code = ENTROPY.replace("log2", "log") + (
        "def information_gain(parent, children):\n"
        "    after = sum(sum(c) / sum(parent) * entropy(c) for c in children if sum(c))\n"
        "    return entropy(parent) - after\n"
    )
    items = course.submit(code, name="solution.py")["items"]
    assert [item["parts"][0]["verdict"] for item in items] == ["wrong", "follow-through"]
    assert course.json("regrade", "hw1", "--apply")["marks"] == 0


def test_code_with_no_task_is_one_task_for_everyone_and_regrades_alike(tmp_path):
    course = make_course(tmp_path, 'item = [{ id = "c1", kind = "code" }]')
    first, *others = (course.json("show", "hw1", "--student", s, "--key") for s in course.students)
    assert others == [first, first]
    course.grade({f"{id}.py": first[0]["parts"][0]["key"] for id in course.students})
    assert [row["points"] for row in course.grades().values()] == [1, 1, 1]
    assert course.json("regrade", "hw1")["marks"] == 0


def test_code_runs_again_on_workers_under_todays_limits(tmp_path):
    course = make_course(tmp_path, GAIN + CODE, students=4)
    settings = course.folder / "course.toml"
    usual = settings.read_bytes()
    course.configure("[limits]\nmemory_mb = 64")
    hungry = ENTROPY.replace("    total", "    room = bytes(200_000_000)\n    total")
    course.grade({"001.py": hungry, "002.py": ENTROPY, "003.py": ENTROPY, "004.py": ENTROPY})
    settings.write_bytes(usual)
    report = course.json("regrade", "hw1", "--apply", "--jobs", 2)
    assert (moves(report), report["marks"]) == ([("001", 0, 1)], 1)
    assert "(memory) → correct" in report["changes"][0]["items"][0]["why"]
