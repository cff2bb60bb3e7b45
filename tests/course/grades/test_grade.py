import json

from db import models
from grader.course.course import decision
from tests.courses import CODE, ENTROPY, GAIN, PARENT_ONLY, RIGHT, UNWEIGHTED, make_course

DUE = "due = 2127-03-10T23:59:00\nlate = [{ hours = 24, credit = 0.8 }]\n"
QUIZ = '[[item]]\nid = "r1"\nkind = "review"\nquestion = "pure-node"\n'


def test_late_steps_count_from_the_due_time_in_the_courses_zone(tmp_path):
    course = make_course(tmp_path, DUE + GAIN, students=4, lang="pt-BR")
    times = ["2127-03-11T02:59Z", "2127-03-10T23:59:01", "2127-03-11 23:59", "2127-03-12T00:00"]
    results = [course.submit(RIGHT, "--at", at, student=f"00{n}") for n, at in enumerate(times, 1)]
    assert [result["points"] for result in results] == [5, 4, 4, 0]
    assert "80%" in results[1]["items"][0]["notes"][0]
    assert course.standing("004") == (0, 1, False)
    assert "not a time" in course.submit(RIGHT, "--at", "10/03/2127", status=1)


def test_an_extension_afterwards_lifts_the_penalty_without_marking_again(tmp_path):
    course = make_course(tmp_path, DUE + GAIN)
    course.submit(RIGHT, "--at", "2127-03-14T10:00")
    for until, points in [("2127-03-14", 5), ("2127-03-13", 4), ("2127-03-10T23:59", 0)]:
        course.run("extend", "hw1", "--student", "001", "--until", until)
        assert course.standing()[0] == points
    course.run("extend", "hw1", "--student", "001", "--until", "2127-03-01", status=1)
    assert course.count("marks") == 1


def test_a_batch_with_no_known_times_is_on_time(tmp_path):
    course = make_course(tmp_path, DUE.replace("2127", "2001") + GAIN)
    course.grade({"001/answers.txt": RIGHT})
    course.grade({"002/answers.txt": RIGHT}, "--at", "2001-03-11T08:00")
    assert [course.standing(id)[0] for id in ("001", "002")] == [5, 4]


def test_nothing_is_taken_before_the_set_opens(tmp_path):
    course = make_course(tmp_path, "opens = 2127-03-01T08:00:00\n" + GAIN)
    assert "opens on 2127-03-01 08:00" in course.submit(RIGHT, status=1)
    assert course.submit(RIGHT, "--at", "2127-03-01T08:00")["points"] == 5


def test_best_or_last_is_todays_policy(tmp_path):
    course = make_course(tmp_path)
    course.submit(RIGHT)
    worse = course.submit(UNWEIGHTED)
    assert (worse["points"], course.standing()) == (4, (5, 2, False))
    assert "Another attempt counts" in worse["items"][0]["notes"][0]
    course.write_set('keep = "last"\n' + GAIN)
    assert course.standing() == (4, 2, False)


def test_work_past_the_last_step_never_displaces_work_in_time(tmp_path):
    course = make_course(tmp_path, 'keep = "last"\n' + DUE + GAIN)
    course.submit(UNWEIGHTED)
    course.submit(RIGHT, "--at", "2127-04-01")
    assert course.standing()[0] == 4


def test_the_same_answers_twice_spend_one_attempt(tmp_path):
    course = make_course(tmp_path, "attempts = 1\n" + GAIN)
    first = course.submit(UNWEIGHTED)
    assert course.submit("# again\n" + UNWEIGHTED.replace(",", ".")) == first
    assert course.count("attempts") == 1


def test_the_limit_is_each_items_own(tmp_path):
    course = make_course(tmp_path, "attempts = 2\n" + GAIN + CODE)
    course.submit(PARENT_ONLY)
    course.submit(UNWEIGHTED)
    assert "No attempts are left for q1" in course.submit(RIGHT, status=1)
    assert course.submit(ENTROPY, name="solution.py")["points"] == 5
    printed = course.grade({"001/answers.txt": RIGHT})
    assert "past the attempt limit" in printed["attention"][0]["reason"]
    assert (printed["results"][0]["points"], course.standing()) == (5, (5, 3, False))
    course.write_set("attempts = 3\n" + GAIN + CODE)
    assert course.standing() == (6, 4, False)


def test_only_the_first_answer_to_a_closed_question_counts(tmp_path):
    course = make_course(tmp_path, GAIN + QUIZ)
    keys = course.key_sheet()
    right = keys.rsplit("= ", 1)[1].strip()
    wrong = right[::-1] if ";" in right and len(right) > 7 else "AB"[right.startswith("A")]
    first = course.submit(f"[r1]\nanswer = {wrong}")["points"]
    assert first < 1
    assert course.submit(keys)["points"] == 5 + first
    course.write_set(GAIN + QUIZ + "attempts = 2")
    assert course.standing()[0] == 6


def test_a_written_answer_is_pending_until_a_person_marks_it_for_good(tmp_path):
    course = make_course(tmp_path, QUIZ + 'form = "written"')
    course.run("generate", "hw1", "--out", tmp_path / "out")
    course.submit("[r1]\nanswer = One class # only")
    assert course.grades()["001"]["pending"]
    assert ",pending" in course.run("grades", "hw1", "--format", "csv").stdout
    with course.connection() as connection:
        first = connection.execute(models.marks.select()).one()._asdict()
        del first["pk"]
        person = {"number": 2, "state": "settled", "credit": 0.5, "author": "A", "version": None}
        connection.execute(models.marks.insert(), [first | person, first | {"number": 3}])
    assert course.standing() == (0.5, 1, False)


def test_an_override_beats_marks_and_lateness_and_an_annulment_beats_all(tmp_path):
    course = make_course(tmp_path, DUE + GAIN)
    course.submit(RIGHT, "--at", "2127-04-01")
    item = {"set_id": "hw1", "item_id": "q1", **decision("a private reason")}
    with course.connection() as connection:
        rows = [item | {"student_pk": pk, "points": 3, "comment": "Appeal upheld"} for pk in (1, 2)]
        connection.execute(models.overrides.insert(), rows)
    assert [course.standing(id)[0] for id in course.students] == [3, 3, None]
    result = json.dumps(course.submit(RIGHT))
    assert "Appeal upheld" in result
    assert "private" not in result
    with course.connection() as connection:
        connection.execute(models.annulments.insert(), item | {"annulled": True})
    assert [course.standing(id)[0] for id in course.students] == [5, 5, None]
