import pytest

from exercises.refusal import Refusal
from grader.course.autograding.executors import JobRunner
from grader.course.autograding.jobs import load_jobs, mark_jobs, mark_pending, pending_attempts
from grader.course.course import Course
from grader.course.people.roster import find_student
from grader.course.problem_sets.loading import load_set
from grader.course.submissions.parsing import parse
from grader.course.submissions.storing import store
from grader.course.submissions.submission import Submission
from grader.sandbox.runner import PRETEND_NO_SANDBOX
from tests.courses import CODE, ENTROPY, GAIN, PARENT_ONLY, RIGHT, UNWEIGHTED, make_course, write
from tests.lms.files import zipped

GINI = CODE.replace("c1", "c2").replace("entropy", "gini")
SMUDGED = RIGHT.replace("0,811", "abc")


def test_submit_refuses_what_it_cannot_read_and_spends_nothing(tmp_path):
    course = make_course(tmp_path, GAIN + CODE)
    for name, content, expected in [
        ("answers.txt", SMUDGED, "answers.txt, line 3 (q1.child1)"),
        ("answers.txt", RIGHT + "[q7]\n", "no item [q7]"),
        ("answers.txt", "student = 002\n" + RIGHT, "student = 002"),
        ("answers.txt", "set = hw2\n" + RIGHT, "set = hw2"),
        ("answers.txt", "[q1]\ngain =\n", "no answers"),
        ("answers.txt", "", "is empty"),
        ("scan.pdf", b"%PDF\0\xff", "neither an answer sheet nor code"),
        ("work.ipynb", "{", "damaged"),
        ("work.zip", b"PK\3\4", "work.zip"),
    ]:
        assert expected in course.submit(content, name=name, status=1)
    assert "linha 3" in course.submit(SMUDGED, "--lang", "pt-BR", status=1)
    assert course.count("attempts") == 0


@pytest.mark.usefixtures("database")
def test_grading_a_batch_again_adds_nothing_and_prints_the_same(tmp_path):
    course = make_course(tmp_path, GAIN + CODE)
    files = {"001/a.txt": UNWEIGHTED, "002/a.txt": SMUDGED, "002/x.pdf": "?", "003.py": "x = 1"}
    first = course.grade(files)
    assert course.grade(files) == first
    assert (len(first["results"]), course.count("attempts"), course.count("marks")) == (3, 3, 3)


def test_another_spelling_spends_no_attempt_unless_it_changes_the_mark(tmp_path):
    course = make_course(tmp_path)
    for number in ("0.94", "47/50", "9.4e-1", "0,940"):
        course.submit(f"[q1]\nparent = {number}\n")
    assert course.count("answers") == 1
    for number in ("0.810", "0.82", "0.820"):  # the second is rounded too far, the third is wrong
        course.submit(f"[q1]\nchild1 = {number}\n")
    assert course.count("answers") == 4


def test_an_old_file_in_a_new_batch_does_not_undo_later_work(tmp_path):
    course = make_course(tmp_path, 'keep = "last"\n' + GAIN + CODE)
    course.grade({"001/answers.txt": PARENT_ONLY})
    course.submit(RIGHT)
    course.grade({"001/solution.py": ENTROPY})
    assert course.standing() == (6, 3, False)


def test_an_unreadable_answer_in_a_batch_is_provisional_and_spends_no_attempt(tmp_path):
    course = make_course(tmp_path, "attempts = 1\n" + GAIN)
    printed = course.grade({"001/answers.txt": SMUDGED, "002/answers.txt": "[q1]\ngain = nan"})
    assert printed["results"][0]["items"][0]["parts"][1]["verdict"] == "unreadable"
    assert "line 3" in printed["attention"][0]["reason"]
    assert (course.standing(), course.standing("002")) == ((4, 1, True), (None, 1, True))
    assert course.grade({"001/answers.txt": RIGHT, "002/answers.txt": RIGHT})["attention"] == []
    assert course.standing() == (5, 1, False)


def test_mending_a_line_that_could_not_be_placed_spends_no_attempt(tmp_path):
    course = make_course(tmp_path, "attempts = 1\n" + GAIN)
    printed = course.grade({"001/answers.txt": RIGHT.replace("weighted", "wieghted")})
    assert "Line 5" in printed["attention"][0]["reason"]
    assert course.standing() == (4, 1, True)
    course.submit(RIGHT)
    assert course.standing() == (5, 1, False)


def test_a_file_that_is_no_submission_gives_no_zero_and_stops_nobody(tmp_path):
    course = make_course(tmp_path)
    files = {
        "001/scan.pdf": b"\0",
        "002/answers.txt": RIGHT,
        "002/notes.doc": "x",
        "9/a.txt": RIGHT,
    }
    assert len(course.grade(files)["attention"]) == 3
    assert (course.standing(), course.standing("002")) == ((None, 0, True), (5, 1, True))
    (course.scratch / "batch" / "002" / "notes.doc").unlink()
    course.submit(RIGHT)
    course.grade({})
    assert course.standing() == course.standing("002") == (5, 1, False)


@pytest.mark.usefixtures("database")
def test_a_damaged_zip_member_is_named_and_the_rest_are_graded(tmp_path):
    course = make_course(tmp_path)
    members = {"001/a.txt": UNWEIGHTED, "002/a.txt": RIGHT, "__MACOSX/._a": "", "002/.DS_Store": ""}
    archive = write(tmp_path / "all.zip", zipped(members).replace(b"0,906", b"0,907"))
    (entry,) = course.json("grade", "hw1", archive)["attention"]
    assert "001/a.txt" in entry["path"]
    assert (course.standing(), course.standing("002")) == ((None, 0, True), (5, 1, False))
    assert "001/a.txt" in course.run("grade", "hw1", archive).stdout


def test_code_answers_only_the_functions_that_it_writes(tmp_path):
    course = make_course(tmp_path, "attempts = 1\n" + CODE + GINI)
    written, absent = course.submit(ENTROPY, name="solution.py.txt")["items"]
    assert written["points"] == 1
    assert (absent["parts"][0]["verdict"], absent["parts"][0]["failure"]) == (
        "blank",
        "missing-function",
    )
    kept, missed = course.submit("def gni(c): return 0", name="solution.py")["items"]
    assert (kept["points"], missed["parts"][0]["failure"]) == (1, "missing-function")
    assert course.standing() == (1, 2, False)
    assert "defines none" in course.submit("x = 1", name="solution.py", status=1)


def test_code_is_refused_where_it_cannot_be_confined_unless_asked(tmp_path, monkeypatch):
    course = make_course(tmp_path, GAIN + CODE)
    monkeypatch.setenv(PRETEND_NO_SANDBOX, "1")
    assert "WSL2" in course.submit(ENTROPY, name="solution.py", status=1)
    refused = course.run("grade", "hw1", course.batch({"001.py": ENTROPY}), "--json", status=1)
    assert (refused.stdout, course.count("attempts")) == ("", 0)
    assert course.submit(RIGHT)["points"] == 5
    assert course.submit(ENTROPY, "--no-sandbox", name="solution.py")["points"] == 6


@pytest.mark.usefixtures("database")
def test_a_class_tables_rows_are_attempts_that_earn_what_a_sheet_would(tmp_path):
    course = make_course(tmp_path, 'keep = "last"\n' + GAIN)
    rows = (
        "Timestamp;id;q1.parent;q1.child1;q1.child2;q1.weighted;q1.gain\n"
        "2027-03-02 10:00;001;0,940;0,811;1;0,906;0,035\n"
        "2027-03-01 10:00;001;0,940;;;;\n"
    )
    table = write(tmp_path / "table.csv", rows)
    for _ in range(2):
        results = course.json("grade", "hw1", table)["results"]
        assert course.standing() == (4, 2, False)
    assert results[1]["items"] == course.submit(UNWEIGHTED, student="002")["items"]


def test_an_indented_tree_in_a_cell_repeats_the_same_rules_on_a_sheet(tmp_path):
    rows = '[["sun", "dry", "yes"], ["sun", "wet", "no"], ["fog", "dry", "no"]]'
    table = f'{{ columns = ["sky", "air", "play"], rows = {rows} }}'
    course = make_course(tmp_path, f'[[item]]\nid = "q1"\nkind = "tree"\ndata.table = {table}\n')
    cell = "  sky = sun\n    air = dry: yes\n    air = wet: no\n  sky = fog: no"
    course.json("grade", "hw1", write(tmp_path / "table.csv", f'id;q1.tree\n001;"{cell}"\n'))
    course.submit(
        "[q1]\nsky = fog -> no\nsky = sun & air = dry -> yes\nsky = sun & air = wet -> no"
    )
    assert course.standing() == (1, 1, False)


@pytest.mark.usefixtures("database")
def test_an_accepted_attempt_is_pending_work_and_is_marked_once(tmp_path):
    small = make_course(tmp_path)
    with Course(small.folder) as course:
        hw1, student, runner = load_set(course, "hw1"), find_student(course, "001"), JobRunner()
        with pytest.raises(Refusal, match="no part nope"):
            store(
                course,
                hw1,
                parse(course, hw1, [Submission(student, "web", typed={"q1": {"nope": "1"}})], None),
                refuse_faults=True,
            )
        store(
            course,
            hw1,
            parse(course, hw1, [Submission(student, "web", typed={"q1": {"child2": "1"}})], None),
            refuse_faults=True,
        )
        assert small.standing() == (None, 1, True)
        rivals = load_jobs(course)
        assert len(list(mark_pending(course, pending_attempts(course), runner))) == 1
        mark_jobs(course, rivals, runner)
        assert pending_attempts(course) == []
    assert (small.standing(), small.count("marks")) == ((1, 1, False), 1)


def test_our_own_failure_is_no_zero_and_is_retried(tmp_path, monkeypatch):
    course = make_course(tmp_path)
    with monkeypatch.context() as broken:
        broken.setattr("grader.marking.job.mark_typed", lambda *_: 1 / 0)
        printed = course.grade({"001/answers.txt": RIGHT})
    assert printed["results"][0]["items"][0]["parts"][0]["verdict"] == "error"
    assert "ZeroDivisionError" in printed["attention"][0]["reason"]
    assert course.standing() == (None, 1, True)
    course.grade({"002/answers.txt": RIGHT}, name="another")
    assert course.standing() == (5, 1, False)


def test_an_answer_that_an_earlier_version_hashed_is_still_a_duplicate(tmp_path, monkeypatch):
    course = make_course(tmp_path)
    with monkeypatch.context() as earlier:
        earlier.setattr("grader.course.submissions.parsing.typed_fingerprint", lambda *_: "old")
        course.submit(RIGHT)
    course.submit(RIGHT.replace(",", "."))
    assert course.standing() == (5, 1, False)
