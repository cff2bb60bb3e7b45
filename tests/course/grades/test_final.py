"""`final`: weighted categories, and a university's sheet filled in."""

import io

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.drawing.image import Image
from openpyxl.styles import Font
from PIL import Image as Picture

from tests.courses import GAIN, RIGHT, make_course, write
from tests.web.sites import WRITTEN

PAST, FUTURE = "due = 2020-01-01\n", "due = 2099-01-01\n"


def worth(points):
    return GAIN.replace("points = 5", f"points = {points}")


def categories(*tables, top=""):
    return f"[final]\n{top}\n" + "".join(
        f"[[final.category]]\nname = {name!r}\nweight = {weight}\nsets = {sets}\ndrop = {drop}\n"
        for name, weight, sets, drop in tables
    )


def give(course, set, **points):
    rows = "".join(f"{id[1:]},{value}\n" for id, value in points.items())
    course.run("points", set, write(course.scratch / "points.csv", f"id,q1\n{rows}"))


def finals(course, *args):
    return [row["grade"] for row in course.json("final", *args)]


@pytest.fixture
def course(tmp_path):
    """Its final grades are 8.7, 7.0 and, with nothing due, none."""
    course = make_course(tmp_path, FUTURE + worth(10))
    course.configure(categories(("Listas", 1, ["hw1"], 0)))
    give(course, "hw1", s001=8.65, s002=7)
    return course


def test_sets_count_by_their_shares_and_the_grade_is_rounded_half_up_once(tmp_path):
    course = make_course(tmp_path, PAST + worth(2))
    for name, points in {"hw2": 50, "hw3": 4, "exam": 10}.items():
        course.write_set(PAST + worth(points), name)
    course.configure(categories(("Listas", 30, ["hw1", "hw2", "hw3"], 1), ("P", 70, ["exam"], 0)))
    give(course, "hw1", s001=2, s002=1.67)
    give(course, "hw2", s001=5, s002=41.75)
    give(course, "hw3", s001=2)
    give(course, "exam", s001=6, s002=8.35)
    first, *others = course.json("final")
    assert first == {
        "student": "001",
        "section": None,
        "grade": 6.5,  # 6.45
        "categories": {"Listas": 7.5, "P": 6},
        "provisional": False,
        "dropped": ["hw2"],
        "to_come": [],
    }
    assert [row["grade"] for row in others] == [8.4, 0]
    said = course.run("final", "--out", course.scratch / "final.csv").stderr
    assert "In no category, so not counted: quiz." in said
    assert ",,7.5,6,6.5,final" in (course.scratch / "final.csv").read_text()


def test_thirds_of_a_point_add_up_exactly(tmp_path):
    node = '[[item]]\nid = "{}"\nkind = "gain"\ndata = {{ children = [[6, 2], [3, 3]] }}\n'
    course = make_course(tmp_path, node.format("q1"))
    course.configure(categories(("A", 1, ["hw1"], 0), top="scale = 7.5\ndecimals = 0"))
    course.submit("[q1]\nparent = 0,940\n")
    with course.connection() as connection:  # as for one part of three
        connection.exec_driver_sql(
            "INSERT INTO marks (answer_pk, number, state, credit, made_at, parts) "
            "SELECT answer_pk, 2, state, 1.0 / 3, made_at, parts FROM marks"
        )
    assert finals(course)[0] == 3  # 2.5, where 0.333333 points would give 2


def test_missing_work_counts_once_it_is_due_for_that_student(tmp_path):
    course = make_course(tmp_path, PAST + worth(10), students=4)
    roster = write(course.scratch / "b.csv", "id,name\n003,Student 003\n")
    course.run("roster", "import", roster, "--section", "B")
    roster = write(course.scratch / "c.csv", "id,name\n004,Student 004\n")
    course.run("roster", "import", roster, "--section", "C")
    course.write_set(PAST + "[section.B]\n" + FUTURE + GAIN, "hw2")
    course.write_set('sections = ["C"]\n' + PAST + GAIN, "hw3")
    course.write_set(GAIN, "exam")
    course.configure(categories(("L", 1, ["hw1", "hw2", "hw3"], 0), ("P", 1, ["exam"], 0)))
    give(course, "hw1", s001=9, s002=9, s003=9, s004=9)
    course.run("extend", "hw2", "--student", "002", "--until", "2099-01-01")
    assert finals(course) == [4.5, 9, 9, 3]
    assert "exam has no `due`" in course.run("final").stderr
    course.run("release", "exam")
    assert finals(course, "--section", "b") == [4.5]


def test_what_is_still_to_be_marked_or_entered_makes_the_grade_provisional(tmp_path):
    course = make_course(tmp_path, FUTURE + WRITTEN)
    course.write_set('delivery = "paper"\n' + PAST + GAIN, "exam")
    course.configure(categories(("All", 1, ["hw1", "exam"], 1)))
    course.submit("[w]\nanswer = It holds one class.\n")
    assert [row["provisional"] for row in course.json("final")] == [True, True, True]
    give(course, "exam", s001=4, s002=3)
    assert [row["provisional"] for row in course.json("final")] == [True, False, False]
    sheet = write(course.scratch / "sheet.csv", "id,grade\n001,\n002,\n003,\n")
    filled = course.run("final", "--template", sheet)
    assert filled.stdout == "id,grade\n001,\n002,\n003,\n"  # hw1 is still to come for two
    assert "give --so-far" in filled.stderr
    filled = course.run("final", "--template", sheet, "--so-far")
    assert filled.stdout == "id,grade\n001,8.0\n002,6.0\n003,0.0\n"


def test_an_exam_that_is_not_entered_yet_does_not_halve_the_grade_in_a_sheet(tmp_path):
    course = make_course(tmp_path, PAST + GAIN, students=1)
    course.write_set('delivery = "paper"\n' + PAST + GAIN, "exam")
    course.configure(categories(("All", 1, ["hw1", "exam"], 0)))
    give(course, "hw1", s001=5)
    sheet = write(course.scratch / "sheet.csv", "id,grade\n001,\n")
    filled = course.run("final", "--template", sheet)
    assert filled.stdout == "id,grade\n001,\n"
    assert "Left out while the grade is provisional: 001" in filled.stderr
    assert "001,5.0" in course.run("final", "--template", sheet, "--so-far").stdout
    give(course, "exam", s001=5)
    assert "001,10.0" in course.run("final", "--template", sheet).stdout


def in_two_sections(tmp_path, hw1):
    """Students 001 and 002 are in section A, and 003 is in B."""
    course = make_course(tmp_path, hw1)
    rows = "id,name,section\n001,Student 001,A\n002,Student 002,A\n003,Student 003,B\n"
    course.run("roster", "import", write(course.scratch / "sections.csv", rows))
    course.configure(categories(("All", 1, ["hw1"], 0)))
    return course


def test_one_sections_marks_do_not_give_the_other_a_final_zero(tmp_path):
    course = in_two_sections(tmp_path, 'delivery = "paper"\n' + PAST + GAIN)
    give(course, "hw1", s001=4)
    assert [row["provisional"] for row in course.json("final")] == [False, False, True]
    sheet = write(course.scratch / "sheet.csv", "id,grade\n001,\n002,\n003,\n")
    filled = course.run("final", "--template", sheet)
    assert filled.stdout == "id,grade\n001,8.0\n002,0.0\n003,\n"
    assert "provisional 0: hw1 (B)" in filled.stderr
    give(course, "hw1", s003=0)
    assert not any(row["provisional"] for row in course.json("final"))


def test_another_sections_set_stops_counting_when_its_work_is_taken_back(tmp_path):
    course = in_two_sections(tmp_path, 'sections = ["A"]\n' + PAST + GAIN)
    who = "--student", "003", "--reason", "A slip"
    assert "does not get hw1" in course.run("extend", "hw1", *who, "--until", "2021-01-01").stderr
    table = write(course.scratch / "points.csv", "id,q1\n003,4\n")
    assert "with points it counts for: 003" in course.run("points", "hw1", table).stderr
    assert finals(course)[2] == 8
    course.run("void", "hw1", "--import", 1, "--reason", "A slip")
    assert finals(course)[2] is None
    course.run("override", "hw1", "q1", *who, "--points", 1)
    course.run("override", "hw1", "q1", *who, "--withdraw")
    assert finals(course)[2] is None
    course.grade({"003/answers.txt": RIGHT})
    assert finals(course)[2] == 10
    course.run("void", "hw1", *who, "--attempt", 1)
    assert finals(course)[2] is None


def test_a_renamed_set_stays_in_its_category(course):
    path = course.folder / "course.toml"
    before = path.read_text(encoding="utf-8")
    course.run("rename", "hw1", "l1")
    assert path.read_text(encoding="utf-8") == before.replace("'hw1'", '"l1"')
    assert finals(course) == [8.7, 7, None]


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        (categories(), "add a [[final.category]]"),
        ("", "does not say how the final grade is made"),
        (
            categories(("A", 1, ["hw2"], 0)),
            "`sets` of A: there is no set `hw2`. Did you mean `hw1`",
        ),
        (categories(("A", 1, ["hw1"], 1)), "`drop` leaves A no set"),
        (categories(("A", 0, ["hw1"], 0)), "`final.category[1].weight` is 0"),
        (categories(("A", 1, ["hw1"], 0), ("B", 1, ["hw1"], 0)), "`hw1` is in the categories'"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, settings, fault):
    course = make_course(tmp_path)
    course.configure(settings)
    said = course.run("final", status=1).stderr
    assert "course.toml" in said
    assert fault in said


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_only_the_grades_change_in_a_csv_sheet(course, encoding):
    sheet = (
        'Universidade - Diário;;;\r\n\r\n;Matrícula;Nome;Nota (0 a 10);"Obs."\r\n'
        ';001;"Student; the\r\nfirst";"{}";-x\r\n;2;Student 002{}\r\n;003;;;\r\n;777;Other;5;\r\n'
        "Assinatura do professor"
    )
    template = write(course.scratch / "in.csv", sheet.format("1", "").encode(encoding))
    said = course.run("final", "--template", template, "--out", template).stderr
    assert template.read_bytes() == sheet.format("8,7", ";7,0").encode(encoding)
    assert "not matched to one of these students: 777 (row 7)" in said
    assert "Replaced what the sheet held: 001 (was 1)" in said
    assert '"8,65"' in course.run("grades", "hw1", "--template", template).stdout


def test_a_workbook_keeps_its_title_styles_formulas_and_logo(course):
    book, logo = Workbook(), io.BytesIO()
    book.active.sheet_state = "hidden"
    for name, id in (("A", "001"), ("B", 2)):
        sheet = book.create_sheet(name)
        for row in (["Pauta"], [], [None, "Matrícula", "Unid. 1", "Nota"], [None, id, None, "=C4"]):
            sheet.append(row)
        sheet.merge_cells("A1:D1")
        sheet["C4"].font = Font(bold=True)
    Picture.new("RGB", (4, 4)).save(logo, "PNG")
    sheet.add_image(Image(logo), "F1")
    book.active = 1
    book.save(template := course.scratch / "pauta.xlsx")
    args = ("final", "--template", template, "--column", "unid 1")
    assert "--out FILE.xlsx" in course.run(*args, status=1).stderr
    course.run(*args, "--out", course.scratch / "out.csv", status=1)
    course.run(*args, "--out", out := course.scratch / "out.xlsx")
    filled = load_workbook(out)
    assert [cell.value for cell in filled["A"][4]] == [None, "001", 8.7, "=C4"]
    cell = filled["B"]["C4"]
    assert (cell.value, cell.number_format, cell.font.bold) == (7, "0.0", True)
    assert (str(filled["B"].merged_cells), len(filled["B"]._images)) == ("A1:D1", 1)
