"""A team has one paper, one count of attempts and one grade, whichever member acts."""

import zipfile

import pytest

from exercises.refusal import Refusal
from grader.lms.models import Student
from grader.lms.team_table import read_teams
from tests.commands import run, run_json
from tests.course.adjustments.courses import KIND, SHARE, TRUE_SHARE, mend_kind
from tests.courses import GAIN, PARENT_ONLY, RIGHT, UNWEIGHTED, make_course, write

DRAWN = '[[item]]\nid = "q1"\nkind = "gain"\npoints = 5\n'
WRITTEN = '[[item]]\nid = "w"\nkind = "review"\nquestion = "pure-node"\nform = "written"\n'
PAIRS = "id,team\n001,Oak\n002,Oak\n003,Elm\n004,Elm\n"
NOTHING = None, 0, False


def import_teams(course, table=PAIRS, *options, status=0):
    path = write(course.scratch / "teams.csv", table)
    done = course.run("teams", "import", "hw1", path, *options, status=status)
    return done.stdout + done.stderr


def in_pairs(tmp_path, hw1=GAIN):
    course = make_course(tmp_path, f"teams = true\n{hw1}", students=5)
    assert "each works alone: 005." in import_teams(course)
    return course


def teams_of(course, set="hw1"):
    return [row["team"] for row in course.json("teams", "list", set)]


def points(course, set="hw1"):
    return [row["points"] for row in course.grades(set).values()]


def test_members_share_a_paper_its_attempts_and_their_amendments(tmp_path, database):
    course, out = in_pairs(tmp_path, f"attempts = 2\ndue = 2099-01-01\n{DRAWN}"), tmp_path / "out"
    done = course.run("generate", "hw1", "--out", out)
    assert "Wrote 3 papers" in done.stdout
    assert "alone: 005." in done.stderr
    assert "Oak: Student 001 (001), Student 002 (002)" in (out / "002/problems.html").read_text()
    key = course.key_sheet("001")
    assert key == course.key_sheet("002") != course.key_sheet("003")
    foreign = (out / "003/answers.txt").read_text().partition("[q1]")[0]
    assert "student = 003" in course.submit(foreign + key, status=1)

    course.submit("[q1]\nparent = 7\n", student="001")
    course.submit(f"student = 001, 002\n{key}", student="002")
    assert "No attempts are left" in course.submit("[q1]\nparent = 8\n", status=1)
    assert course.standing("001") == course.standing("002") == (5, 2, False)
    assert course.standing("003") == course.standing("005") == NOTHING
    course.run("feedback", "hw1", "--out", tmp_path / "back")
    assert len(list((tmp_path / "back").rglob("*.html"))) == 2

    second = ("hw1", "--student", "001", "--attempt", 2, "--reason", "r")
    assert "002" in course.run("void", *second).stdout
    assert course.standing("002") == (0, 1, False)
    course.run("void", *second, "--undo")
    course.run("retime", *second, "--at", "2099-01-03")
    assert points(course)[:2] == [0, 0]
    course.run("extend", "hw1", "--student", "002", "--until", "2099-01-04", "--reason", "ill")
    assert points(course)[:2] == [5, 5]
    record = course.json("attempts", "hw1", "--student", "001")
    assert (record["team"], len(record["attempts"])) == ("Oak", 2)
    assert "ill" not in [decision["reason"] for decision in record["decisions"]]
    course.run("override", "hw1", "q1", "--student", "002", "--points", 1, "--reason", "r")
    assert points(course)[:2] == [5, 1]
    course.run("extend", "hw1", "--student", "001", "--withdraw")
    assert points(course)[:2] == [0, 1]


def test_a_team_is_marked_and_compared_once(tmp_path):
    course = in_pairs(tmp_path, DRAWN + DRAWN.replace("q1", "q2") + WRITTEN)
    key = course.key_sheet("001").partition("[w]")[0]
    course.submit(f"{key}[w]\nanswer = One class.\n", student="002")
    course.run("show", "hw1", "--student", "004")
    course.submit(key, student="003")
    course.run("override", "hw1", "w", "--student", "001", "--points", 0, "--reason", "r")
    marks = course.count("marks")
    course.run("review", "hw1", input="4\n")
    assert course.count("marks") == marks + 1
    assert points(course)[:2] == [10, 11]
    (lead,) = course.json("report", "hw1")["leads"]
    assert "003, 004" in str(lead)
    assert "001, 002" in str(lead)


def test_a_regrade_marks_a_team_once_and_lists_each_member(tmp_path):
    course = in_pairs(tmp_path)
    write(course.folder / "kinds" / "share.py", KIND)
    course.write_set(f"teams = true\n{SHARE}")
    course.submit(TRUE_SHARE, student="002")
    mend_kind(course)
    done = course.json("regrade", "hw1", "--apply")
    assert [(each["student"], each["after"]) for each in done["changes"]] == [
        ("001", 2),
        ("002", 2),
    ]
    assert (done["keys"], done["marks"]) == (1, 1)


def test_importing_again_loses_nothing(tmp_path):
    course = in_pairs(tmp_path)
    course.submit(RIGHT)
    course.submit(UNWEIGHTED, student="005")
    assert "changed team: 0." in import_teams(course)
    assert "Team Oak is now named Ash" in import_teams(course, PAIRS.replace("Oak", "Ash"))
    said = import_teams(course, "id,team\n001,Ash\n002,Elm\n005,Elm\n", status=1)
    assert "take over: 005." in said
    assert "lose its grade: 002 (team Ash)" in said
    trio = "id,team\n001,Ash\n002,Ash\n003,Ash\n"
    assert "003 joins team Ash, and gets the grade" in import_teams(course, trio, "--dry-run")
    assert teams_of(course) == ["Ash", "Ash", "Elm", "Elm", None]
    assert "004 leaves team Elm and works alone" in import_teams(course, trio)
    assert points(course) == [5, 5, 5, None, 4]

    alone = ("void", "hw1", "--student", "005", "--attempt", 1, "--reason", "r")
    course.run(*alone)
    import_teams(course, f"{trio}004,Yew\n005,Yew\n")
    import_teams(course, trio)
    course.run(*alone, "--undo")
    course.write_set(GAIN)
    assert "still apply" in course.run("grades", "hw1").stderr
    assert points(course) == [5, 5, 5, None, 4]


def test_teams_must_be_dissolved_before_a_set_is_timed(tmp_path):
    course = in_pairs(tmp_path)
    course.write_set(f"minutes = 10\n{GAIN}")
    assert "this one has teams" in course.run("grades", "hw1", status=1).stderr
    course.write_set(GAIN)
    import_teams(course, "id,team\n001,\n")
    course.write_set(f"minutes = 10\n{GAIN}")
    assert teams_of(course) == [None] * 5


def test_a_set_must_ask_for_teams(tmp_path):
    assert "Put `teams = true`" in import_teams(make_course(tmp_path), status=1)


def test_a_team_formed_late_may_answer_any_members_paper_and_outlives_them(tmp_path, database):
    course = make_course(tmp_path, f"teams = true\ndue = 2020-01-01\n{DRAWN}", students=5)
    keys = {id: course.key_sheet(id) for id in ("001", "002")}
    code = course.json("attempts", "hw1", "--student", "002")["variant"]
    course.run("extend", "hw1", "--student", "002", "--until", "2099-01-01")
    assert "another paper than the one they were issued: 002." in import_teams(course)
    assert course.key_sheet("002") == keys["001"]
    assert f"“variant = {code}”" in course.submit(f"student = 002\n{keys['002']}", status=1)
    course.submit(f"student = 002\nvariant = {code}\n{keys['002']}", student="002")
    assert points(course)[:2] == [5, 5]

    assert "attempts: 1" in course.run("roster", "remove", "002", status=1).stderr
    assert "stays with its other" in course.run("roster", "remove", "002", "--erase").stderr
    assert course.standing("001") == (5, 1, False)
    assert course.key_sheet("001") == keys["002"]
    course.run("roster", "remove", "001", "--erase")
    assert [course.count(table) for table in ("attempts", "files", "teams")] == [0, 0, 1]


def test_teams_follow_a_rename_and_a_backup_and_stay_off_the_roster(tmp_path):
    course = in_pairs(tmp_path)
    course.submit(RIGHT)
    course.run("rename", "hw1", "lab")
    assert "5 students" in course.run("backup", tmp_path / "course.zip").stdout
    run("restore", tmp_path / "course.zip", tmp_path / "new")
    rows = run_json("--course", tmp_path / "new", "grades", "lab")
    assert [row["points"] for row in rows] == [5, 5, None, None, None]
    assert len(course.json("roster", "links", "--base-url", "http://localhost")) == 5


def test_a_team_of_two_sections_has_the_later_times(tmp_path):
    course = make_course(
        tmp_path, f"teams = true\ndue = 2020-01-01\nsection.B.due = 2099-01-01\n{GAIN}"
    )
    course.run("roster", "import", write(tmp_path / "r.csv", "id,section\n001,A\n002,B\n003,A\n"))
    assert "mix sections" in import_teams(course, "id,team\n001,1\n002,1\n")
    course.submit(RIGHT)
    assert points(course) == [5, 5, None]
    course.run("roster", "remove", "002", "--erase")
    assert points(course) == [5, None]


def test_a_batch_finds_a_team_by_its_name_its_members_or_its_sheet(tmp_path):
    course = in_pairs(tmp_path)
    files = {"oak/answers.txt": RIGHT, "003/answers.txt": PARENT_ONLY, "004/a.txt": UNWEIGHTED}
    (entry,) = course.grade(files)["attention"]
    assert "both are from team Elm (003, 004)" in entry["reason"]
    again = course.run("grade", "hw1", course.batch(files))
    assert "attention" not in again.stdout
    assert "works alone: 005." in again.stderr
    assert points(course) == [5, 5, 4, 4, None]
    assert course.count("attempts") == 3
    for number, folder in enumerate(
        [
            "Elm_1_assignsubmission_file",
            "Elm-Student 004_7_assignsubmission_file_",
            "Student 003 - Student 004",
            "Group 9_9_assignsubmission_file",
        ]
    ):
        header = "student = 004\n" if "Group" in folder else ""
        sheet = f"{header}[q1]\nparent = 0.{number + 1}\n"
        assert course.grade({f"{folder}/a.txt": sheet}, name=str(number))["attention"] == []
        assert course.standing("003")[1] == 3 + number


def test_moodles_worksheet_gives_a_group_its_members_and_its_time(tmp_path):
    course = make_course(
        tmp_path, f"teams = true\ndue = 2026-03-01\nlate = [{{hours = 48, credit = 0.5}}]\n{GAIN}"
    )
    sheet = write(
        tmp_path / "grades.csv",
        "Identifier,Full name,Email address,Group,Last modified (submission)\n"
        "Participant 1,Student 003,s003@example.edu,Default group,-\n"
        'Participant 2,Student 001,s001@example.edu,G 1,"Monday, 2 March 2026, 9:00 AM"\n'
        'Participant 3,Student 002,s002@example.edu,G 1,"Monday, 2 March 2026, 9:00 AM"\n',
    )
    with zipfile.ZipFile(download := tmp_path / "moodle.zip", "w") as archive:
        archive.writestr("G 1_1_assignsubmission_file/answers.txt", RIGHT)
    (entry,) = course.json("grade", "hw1", download, "--worksheet", sheet)["attention"]
    assert "(001, 002) are not one team" in entry["reason"]
    course.run("teams", "import", "hw1", sheet)
    assert teams_of(course) == ["G 1", "G 1", None]
    import_teams(course, "id,team\n001,Oak\n002,Oak\n")
    assert course.json("grade", "hw1", download, "--worksheet", sheet)["attention"] == []
    assert points(course) == [2.5, 2.5, None]


CLASS = [Student(f"00{n}", f"Student {n}", f"s{n}@example.edu") for n in (1, 2, 3)]


@pytest.mark.parametrize(
    "table",
    [
        "Lab\n\nMatrícula;Nome;Dupla\n001;Student 1;1\n002;Student 2;1\n003;Student 3;-\n",
        "team,id\n1.0,1\n1.0,2\n,3\n",
        "Grupos,E-mail,Equipe\nA,S1@example.edu,1\nA,s2@example.edu, 1\nA,s3@example.edu,\n",
        "student\tgroup\n001\t1\nStudent 2\t1\n001\t1\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, table):
    assert read_teams(write(tmp_path / "t.csv", table), CLASS).teams == {"001": "1", "002": "1"}


@pytest.mark.parametrize(
    ("table", "why"),
    [
        ("id,team\n009,A\n", "row 2: '009' matches no student"),
        ("id,team\n001,A\n001,B\n", "row 3: 001 is in team B, and in team A on row 2"),
        ("id,team\n001,A,002\n", "row 2 has more cells"),
        ("id,team\n", "no students"),
        ("id,name\n001,A\n", "such as id,team"),
    ],
)
def test_a_doubtful_table_is_refused(tmp_path, table, why):
    with pytest.raises(Refusal, match=why):
        read_teams(write(tmp_path / "t.csv", table), CLASS)


def test_a_table_of_points_names_the_team_mates_that_it_leaves_out(tmp_path):
    course = in_pairs(tmp_path)
    table = write(course.scratch / "points.csv", "id,q1\n001,4\n002,\n003,2\n004,2\n005,1\n")
    assert "team mates were given none: 002." in course.run("points", "hw1", table).stderr
    assert points(course) == [4, None, 2, 2, 1]
