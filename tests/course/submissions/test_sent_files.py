import json

from tests.courses import CODE, ENTROPY, GAIN, RIGHT, UNWEIGHTED, make_course, write
from tests.lms.files import zipped

OLD = ENTROPY.replace("log2", "log")
ESSAY = '[[item]]\nid = "q2"\nkind = "review"\nquestion = "pure-node"\nform = "written"\n'
NOTEBOOK = json.dumps({"cells": [{"cell_type": "code", "source": ENTROPY}]})


def reasons(printed):
    return {entry["path"][:3]: entry["reason"] for entry in printed["attention"]}


def test_rival_files_are_listed_and_the_one_that_is_kept_gets_the_attempt(tmp_path):
    course = make_course(tmp_path, "attempts = 1\n" + GAIN + CODE, students=4)
    right = {
        "001/solution (1).py": ENTROPY,
        "002/solution.py": ENTROPY,
        "003/solution.py": ENTROPY,
        "004/b.txt": RIGHT,
    }
    stale = {
        "001/solution.py": OLD,
        "002/solution_old.py": OLD,
        "003/solution.txt": OLD,
        "004/a.txt": UNWEIGHTED,
    }
    listed = reasons(course.grade(right | stale))
    assert "solution (1).py and solution.py hold different code for entropy" in listed["001"]
    assert "a.txt and b.txt answer q1 differently" in listed["004"]
    assert [(row["points"], row["provisional"]) for row in course.grades().values()] == [
        (None, True)
    ] * 4
    assert course.grade(right, name="mended")["attention"] == []
    assert [course.standing(id) for id in course.students] == [(1, 1, False)] * 3 + [(5, 1, False)]


def test_submit_refuses_rival_files_and_check_marks_neither(tmp_path):
    course = make_course(tmp_path, CODE)
    paths = [write(tmp_path / "a.py", ENTROPY), write(tmp_path / "b.py", OLD)]
    refused = course.run("submit", "hw1", *paths, "--student", "001", "--lang", "pt-BR", status=1)
    assert "a.py e b.py têm códigos diferentes" in refused.stderr
    assert course.count("attempts") == 0
    [part] = course.json("check", *paths)["items"][0]["parts"]
    assert (part["verdict"], "a.py and b.py" in part["message"]) == ("unreadable", True)


def test_rivals_that_the_first_release_marked_are_mended_by_grading_one(tmp_path, monkeypatch):
    course = make_course(tmp_path, CODE, students=1)
    with monkeypatch.context() as earlier:
        for module in ("course.submissions.parsing", "marking.code.marker"):
            earlier.setattr(f"grader.{module}.rival_faults", lambda *_: [None])
        course.grade({"001/a.py": ENTROPY, "001/b.py": OLD}, "--jobs", "1")
    assert course.standing() == (0, 1, False)
    course.grade({"001/a.py": ENTROPY}, name="mended")
    assert course.standing() == (1, 2, False)


def test_a_file_is_what_it_holds_whatever_its_name(tmp_path):
    course = make_course(tmp_path, GAIN + CODE, students=6)
    files = {
        "001/answers.py": RIGHT,
        "002/answers.ipynb": RIGHT.replace("[q1]", "[question 1]:"),
        "003/solution": ENTROPY + "sizes = [\n[1]\n]\n",
        "004/lab.json": NOTEBOOK,
        "005/lab.ipynb": ENTROPY,
        "006/answers.py": RIGHT,
        "006/answers.txt": ENTROPY,
    }
    assert course.grade(files)["attention"] == []
    assert [row["points"] for row in course.grades().values()] == [5, 5, 1, 1, 1, 6]
    assert course.count("answers") == 7


def test_what_we_cannot_read_is_provisional_and_its_cause_is_named(tmp_path):
    causes = [
        ("solution.py", "{\\rtf1\\ansi\n" + ENTROPY.replace("\n", "\\\n") + "}", "saved as RTF"),
        ("solution.py", f"<!DOCTYPE html>\n<pre>\n{ENTROPY}</pre>".encode("utf-16"), "as HTML"),
        ("solution.py", f"%PDF-1.4\n{ENTROPY}", "saved as PDF"),
        ("solution.py", zipped({"word/document.xml": ENTROPY}), "saved as DOCX"),
        ("answers.py", RIGHT.removeprefix("[q1]\n"), "answers here, and no code"),
        ("lab.ipynb", NOTEBOOK.replace(json.dumps(ENTROPY), json.dumps(RIGHT)), "and no code"),
    ]
    course = make_course(tmp_path, GAIN + CODE, students=len(causes))
    sent = dict(zip(course.students, causes, strict=True))
    listed = reasons(course.grade({f"{id}/{name}": data for id, (name, data, _) in sent.items()}))
    for id, row in course.grades().items():
        assert sent[id][2] in listed[id]
        assert (row["points"], row["attempts"], row["provisional"]) == (None, 0, True)
    assert "saved as RTF" in course.submit(causes[0][1], name="solution.py", status=1)


def test_nothing_vanishes_into_a_written_answer(tmp_path):
    course = make_course(tmp_path, "attempts = 1\n" + ESSAY + GAIN + CODE)
    essay = "[q2]\nanswer = It has one class.\n"
    files = {
        "001/a.txt": essay + RIGHT.replace("[q1]", "[q1] Questão 1"),
        "002/a.txt": essay + RIGHT.replace("[q1]", "And the other:"),
        "003/a.txt": RIGHT + essay + ENTROPY,
    }
    printed = course.grade(files)
    assert printed["results"][0]["points"] == 5
    listed = reasons(printed)
    assert listed.keys() == {"002", "003"}
    assert ("an answer to q1" in listed["002"], "this is code" in listed["003"]) == (True, True)
    mended = {"002/a.txt": essay + RIGHT, "003/a.txt": RIGHT + essay, "003/a.py": ENTROPY}
    assert course.grade(mended, name="mended")["attention"] == []
    assert [row["points"] for row in course.grades().values()] == [5, 5, 6]


def test_work_in_a_text_cell_or_a_comment_is_listed_and_spends_no_attempt(tmp_path):
    def book(*cells):
        return json.dumps({"cells": [{"cell_type": kind, "source": text} for kind, text in cells]})

    course = make_course(tmp_path, "attempts = 1\n" + GAIN + CODE, students=5)
    commented = "".join(f"# {line}\n" for line in RIGHT.splitlines())
    files = {
        "001/a.ipynb": book(("code", "import math"), ("markdown", ENTROPY)),
        "002/a.ipynb": book(("code", ENTROPY), ("markdown", "## Questão 1\n- gain = 0,048")),
        "003/a.py": ENTROPY + commented,
        "004/a.py": ENTROPY + commented,
        "004/a.txt": RIGHT,
        "005/a.ipynb": book(("raw", OLD), ("code", ENTROPY + "# gain = 0.048\n")),
    }
    listed = reasons(course.grade(files))
    assert listed.keys() == {"001", "002", "003"}
    assert "entropy is in a text cell" in listed["001"]
    assert all("an answer to q1 is in a comment or a text" in listed[id] for id in ("002", "003"))
    assert [row["provisional"] for row in course.grades().values()] == [True] * 3 + [False] * 2
    mended = {"001/a.ipynb": NOTEBOOK, "002/a.ipynb": NOTEBOOK, "002/a.txt": RIGHT}
    assert course.grade(mended, name="mended")["attention"] == []
    assert (course.standing("001"), course.standing("002")) == ((1, 1, False), (6, 2, False))
