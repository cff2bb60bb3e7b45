import pytest

from tests.courses import GAIN, PARENT_ONLY, RIGHT, make_course

PRIVATE = "a private matter"
SECOND = '[[item]]\nid = "q2"\nkind = "gini"\npoints = 2\n'


@pytest.fixture
def course(tmp_path):
    course = make_course(tmp_path, GAIN + SECOND)
    course.submit(PARENT_ONLY)
    return course


def override(course, *args, student="001", **options):
    return course.run("override", "hw1", "q1", "--student", student, *args, **options)


def test_an_override_outlasts_later_attempts_until_it_is_withdrawn(course):
    assert "1 → 3.5 of 7" in override(course, "--points", "3,5", "--reason", PRIVATE).stdout
    course.submit(RIGHT)
    assert course.standing()[0] == 3.5
    override(course, "--withdraw", "--reason", "Sent again")
    assert course.standing()[0] == 5
    assert "no override" in override(course, "--withdraw", "--reason", "Twice", status=1).stderr


def test_a_student_who_sent_nothing_can_be_given_points(course):
    assert "none → 0 " in override(course, "--points", 0, "--reason", "x", student="002").stdout
    assert (course.standing("002")[0], course.standing("003")[0]) == (0, None)


def test_the_comment_is_public_and_no_reason_ever_is(course, tmp_path):
    override(course, "--points", 4, "--reason", PRIVATE, "--comment", "Well <b>argued")
    course.run("annul", "hw1", "q2", "--reason", PRIVATE)
    course.run("release", "hw1")
    course.run("feedback", "hw1", "--out", tmp_path / "feedback")
    page = (tmp_path / "feedback" / "001.html").read_text(encoding="utf-8")
    shown = [
        page,
        str(course.submit(RIGHT)),
        str(course.json("report", "hw1")),
        str(course.grades()),
    ]
    shown += [
        course.run("grades", "hw1", "--format", f).stdout for f in ("csv", "moodle", "canvas")
    ]
    assert "Well &lt;b&gt;argued" in page
    assert not [text for text in shown if PRIVATE in text]
    assert PRIVATE in course.run("attempts", "hw1", "--student", "001").stdout


@pytest.mark.parametrize(
    ("args", "status", "says"),
    [
        (["--points", "5.01", "--reason", "x"], 1, "from 0 to 5"),
        (["--points", "-1", "--reason", "x"], 1, "from 0 to 5"),
        (["--points", "nan", "--reason", "x"], 1, "not a number"),
        (["--points", "1", "--reason", " "], 1, "needs a reason"),
        (["--points", "1", "--reason", "x" * 5001], 1, "at most 5,000"),
        (["--points", "1"], 2, "--reason"),
        (["--reason", "x"], 2, "--points N or --withdraw"),
        (["--points", "1", "--withdraw", "--reason", "x"], 2, "--points N or --withdraw"),
    ],
)
def test_a_bad_override_is_refused_and_stores_nothing(course, args, status, says):
    assert says in override(course, *args, status=status).stderr
    assert course.count("overrides") == 0


def test_an_annulment_gives_its_points_to_all_who_sent_work_until_undone(course):
    course.run("annul", "hw1", "q2")
    assert "already annulled" in course.run("annul", "hw1", "Q2").stdout
    assert (course.standing("001")[0], course.standing("002")[0]) == (3, None)
    course.run("annul", "hw1", "q2", "--undo")
    assert (course.standing("001")[0], course.count("annulments")) == (1, 2)
    assert "no item `q9`" in course.run("annul", "hw1", "q9", status=1).stderr
