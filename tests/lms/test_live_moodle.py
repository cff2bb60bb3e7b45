"""What a live Moodle 4.5 in Portuguese writes, and what it needs back."""

import csv
import io
import zipfile

import pytest

from tests.courses import GAIN, PARENT_ONLY, RIGHT, make_course, write
from tests.lms.files import zipped

POLICY = "due = 2020-03-10T23:59:00\nlate = [{ hours = 240, credit = 0.5 }]\n"
ON_TIME, LATE = "terça-feira, 10 mar. 2020, 06:04", "quinta-feira, 12 mar. 2020, 10:00"
SENT = "Enviado para avaliação -  - "
EXTENDED = "Enviado para avaliação - Prorrogação concedida até: domingo, 15 mar. 2020, 23:59 -  - "
GRADED_AT = "Última modificação (nota)"
FILES, TEXT = (f"Student 001_1_assignsubmission_{plugin}" for plugin in ("file", "onlinetext"))
THANKS = "Professora, segue a lista 1. Obrigada!"


def worksheet(course, *rows, anonymous=False):
    """Each row is a status and the times of the submission and of the grade."""
    header = ["Identificador", "Nome completo", "Status", "Nota", "Nota máxima"]
    table = [[*header, "Última modificação (envio)", GRADED_AT]]
    for number, (status, *times) in enumerate(rows, start=1):
        table.append([f"Participante{number}", f"Student 00{number}", status, "", "10,00", *times])
    text = io.StringIO()
    csv.writer(text).writerows([row[0], *row[2:]] if anonymous else row for row in table)
    return write(course.scratch / "worksheet.csv", text.getvalue())


def filled(course, template):
    done = course.run("grades", "hw1", "--template", template)
    return list(csv.DictReader(io.StringIO(done.stdout.lstrip("\ufeff")))), done.stderr


def grade_with_text(course, text, *args, sheet=RIGHT):
    files = {f"{TEXT}/textoonline.html": f"<p>{text}</p>", f"{FILES}/answers.txt": sheet}
    download = write(course.scratch / "download.zip", zipped(files))
    return course.json("grade", "hw1", download, *args)["attention"]


def test_a_filled_row_gets_a_date_that_moodle_can_read(tmp_path):
    course = make_course(tmp_path)
    course.grade({f"{id}/answers.txt": RIGHT for id in ("001", "002")})
    template = worksheet(course, (SENT, ON_TIME, LATE), (SENT, ON_TIME, "-"), ("", "-", LATE))
    rows, told = filled(course, template)
    assert [row[GRADED_AT] for row in rows] == ["2020-03-12 10:00", "2020-03-10 06:04", LATE]
    assert "ask you to confirm: 2." in told


@pytest.mark.parametrize(
    "status", [EXTENDED, "Submitted - Extension granted until: Sunday, 15 March 2020, 11:59 PM - "]
)
def test_an_extension_is_stored_once_and_never_by_a_dry_run(tmp_path, status, monkeypatch):
    monkeypatch.setenv("TREEGRADE_AUTHOR", "Teacher 01")
    course = make_course(tmp_path, POLICY + GAIN)
    files, args = {f"{FILES}/a.txt": RIGHT}, ("--worksheet", worksheet(course, (status, LATE, "-")))
    assert course.grade(files, *args, "--dry-run")["results"][0]["points"] == 5
    assert course.count("extensions") == 0
    for _ in range(2):
        assert course.grade(files, *args)["results"][0]["points"] == 5
    with course.connection() as connection:
        [(author, reason)] = connection.exec_driver_sql("SELECT author, reason FROM extensions")
    assert (author, "Moodle" in reason) == ("Teacher 01", True)
    course.run("extend", "hw1", "--student", "001", "--withdraw")
    assert course.grade(files, *args)["results"][0]["points"] == 2.5


def test_an_extension_never_shortens_ours_and_needs_no_work(tmp_path):
    course = make_course(tmp_path, POLICY + GAIN)
    course.run("extend", "hw1", "--student", "001", "--until", "2020-03-20T12:00")
    template = worksheet(course, (EXTENDED, LATE, "-"), (EXTENDED, "-", "-"))
    done = course.run(
        "grade", "hw1", course.batch({f"{FILES}/a.txt": RIGHT}), "--worksheet", template
    )
    assert "001 stays due on 2020-03-20 12:00" in done.stderr
    assert "002 has an extension in Moodle, so is due on 2020-03-15 23:59" in done.stderr
    assert course.count("extensions") == 2


def test_a_team_gets_its_members_longest_extension_once(tmp_path):
    course = make_course(tmp_path, "teams = true\n" + POLICY + GAIN)
    course.run("teams", "import", "hw1", write(tmp_path / "t.csv", "id,team\n001,A\n002,A\n"))
    shorter = EXTENDED.replace("domingo, 15", "quarta-feira, 11")
    template = worksheet(course, (EXTENDED, LATE, "-"), (shorter, "-", "-"))
    for _ in range(2):
        course.grade({f"{FILES}/a.txt": RIGHT}, "--worksheet", template)
    assert (course.standing("002"), course.count("extensions")) == ((5, 1, False), 2)


def test_a_draft_is_marked_and_listed(tmp_path):
    course = make_course(tmp_path)
    template = worksheet(course, ("Rascunho (não enviado) -  - ", ON_TIME, "-"))
    [entry] = course.grade({f"{FILES}/a.txt": RIGHT}, "--worksheet", template)["attention"]
    assert (entry["path"], "is a draft" in entry["reason"]) == (FILES, True)
    assert course.standing() == (5, 1, False)


def test_an_anonymous_assignment_gets_its_extensions_grades_and_feedback(tmp_path):
    course, out = make_course(tmp_path, POLICY + GAIN), tmp_path / "feedback.zip"
    rows = (EXTENDED, LATE, "-"), (SENT, ON_TIME, "-"), ("Nenhum envio -  - ", "-", "-")
    template = worksheet(course, *rows, anonymous=True)
    course.run("grades", "hw1", "--template", template, status=1)
    course.submit(PARENT_ONLY, "--at", "2020-03-01T10:00")
    assert "anonymous" in course.run("grades", "hw1", "--template", template, status=1).stderr
    course.run("feedback", "hw1", "--worksheet", template, "--out", out, status=1)
    assert not out.exists()
    sheets = {1: f"student = 003\n{RIGHT}", 2: f"student = 002\n{PARENT_ONLY}"}
    files = {f"Participante_{n}_assignsubmission_file/a.txt": text for n, text in sheets.items()}
    assert course.grade(files, "--worksheet", template)["attention"] == []
    rows, told = filled(course, template)
    assert ([row["Nota"] for row in rows], "not matched" in told) == (["10", "2", ""], False)
    course.run("feedback", "hw1", "--worksheet", template, "--out", out)
    with zipfile.ZipFile(out) as archive:
        assert (
            "Student 003"
            in archive.read("Participante1_1_assignsubmission_file_feedback.html").decode()
        )


def test_a_covering_note_leaves_the_grade_final(tmp_path):
    course = make_course(tmp_path)
    assert grade_with_text(course, THANKS) == []
    assert course.standing() == (5, 1, False)


def test_a_note_beside_unfinished_work_is_quoted(tmp_path):
    course = make_course(tmp_path)
    [entry] = grade_with_text(course, THANKS, sheet=PARENT_ONLY)
    assert THANKS in entry["reason"]
    assert course.standing() == (1, 1, False)


@pytest.mark.parametrize(
    ("text", "listed"),
    [
        ("O ganho é 0,048", f"{TEXT}/textoonline.html"),
        ("Errei a Q1, vale a outra", TEXT),
        ("Está em https://example.edu/lista", "*textoonline.txt"),
    ],
)
def test_text_that_may_hold_answers_is_listed_and_left_out_alone(tmp_path, text, listed):
    course = make_course(tmp_path)
    mapping = write(tmp_path / "map.csv", f"{listed},-\n")
    assert grade_with_text(course, text, "--map", mapping, "--dry-run") == []
    [entry] = grade_with_text(course, text)
    assert entry["path"] == f"{TEXT}/textoonline.html"
    assert entry["reason"].startswith("textoonline.html ")
    assert course.standing() == (5, 1, True)
    assert grade_with_text(course, text, "--map", mapping) == []
    assert course.standing() == (5, 1, False)


def test_leaving_out_the_first_file_of_a_flat_download_keeps_the_others(tmp_path):
    course, stranger = make_course(tmp_path), "Visitor_9_assignsubmission_file"
    files = {f"{who}_{name}": RIGHT for who in (FILES, stranger) for name in ("a.pdf", "b.txt")}
    mapping = write(tmp_path / "map.csv", f"{FILES}_a.pdf,-\n{stranger}_a.pdf,-\n")
    assert course.grade(files, "--map", mapping)["attention"] == []
    assert course.standing() == (5, 1, False)


def test_the_gradebook_export_says_what_to_choose(tmp_path):
    course = make_course(tmp_path)
    course.submit(RIGHT)
    told = course.run("grades", "hw1", "--format", "moodle").stderr
    assert all(words in told for words in ("Endereço de email", "out of 5. First add"))
    done = course.run("grades", "hw1", "--format", "moodle", "--scale", "100")
    assert done.stdout.split()[-1].endswith(",100")
    assert "out of 100. First add" in done.stderr


def test_the_participants_list_enrols_no_known_teacher_and_warns_of_others(tmp_path):
    course = make_course(tmp_path, students=0)
    course.run("staff", "add", "Teacher 01", "--email", "T1@example.edu", "--role", "instructor")
    rows = ["Student,01,s1@example.edu,Turma A", *(f"Teacher,0{n},t{n}@example.edu," for n in "12")]
    text = "\n".join(['Nome,Sobrenome,"Endereço de email",Grupos', *rows])
    told = course.run("roster", "import", write(tmp_path / "list.csv", text)).stderr
    assert "as teachers often are: t2@example.edu." in told
    assert "roster remove" in told
    assert [row["id"][:2] for row in course.json("roster", "list")] == ["s1", "t2"]
