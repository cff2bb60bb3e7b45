import re
import zipfile

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from exercises.refusal import Refusal
from grader.lms import limits
from grader.lms.archives import unpack
from grader.lms.layouts import plain_text
from grader.lms.models import ImportIssue, Student, StudentFiles
from grader.lms.submissions import open_download
from tests.lms.files import CLASS, WORKSHEETS, save, zipped


def stated_student(name, data):
    found = re.search(rb"student = (\S+)", data)
    return found[1].decode() if found else None


def read_path(path, students=CLASS, **options):
    with open_download(path, students, identify=stated_student, **options) as download:
        entries = list(download.entries)
    submissions = {each.student: each for each in entries if isinstance(each, StudentFiles)}
    return submissions, {each.path: each for each in entries if isinstance(each, ImportIssue)}


@pytest.fixture(params=["zip", "folder"])
def read(request, tmp_path):
    def read_files(files, **options):
        if request.param == "zip":
            return read_path(save(tmp_path, zipped(files), "in.zip"), **options)
        for name, content in files.items():
            save(tmp_path / "in", content, name)
        return read_path(tmp_path / "in", **options)

    return read_files


@pytest.mark.parametrize(
    ("path", "student", "name"),
    [
        ("00123/hw.py", "00123", "hw.py"),
        ("00123.py", "00123", "00123.py"),
        ("ONE@example.edu.ipynb", "00123", "ONE@example.edu.ipynb"),
        ("Downloads/hw1/00123/my work/hw.py", "00123", "hw.py"),
        ("hw1_00123 (1).txt", "00123", "hw1_00123 (1).txt"),
        ("hw - Student One.py", "00123", "hw - Student One.py"),
        ("Student One_4711_assignsubmission_file/hw.py", "00123", "hw.py"),
        ("Student One_4711_assignsubmission_file_/hw.py", "00123", "hw.py"),
        ("One Student_4711_assignsubmission_file_my_hw.py", "00123", "my_hw.py"),
        ("w/Estudante Tre\u0302s Ações_9_assignsubmission_file/hw.py", "00124", "hw.py"),
        ("renamed_101_9001_hw-1.py", "00123", "hw-1.py"),
        ("açõesestudantetrês_102_9001_hw.py", "00124", "hw.py"),
    ],
)
def test_each_layout_names_its_student(read, path, student, name):
    submissions, attention = read({path: "x"})
    assert ({s: each.files for s, each in submissions.items()}, attention) == (
        {student: {name: b"x"}},
        {},
    )


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("99999.py", "matches no student"),
        ("123.py", "matches no student"),
        ("00123_00124.py", "could be 00123 or 00124"),
        ("Student Twin_5_assignsubmission_file_hw.py", "could be 00125 or 00126"),
        ("twinstudent_103_9001_hw.py", "could be 00125 or 00126"),
        ("onestudent_777_9001_hw.py", "matches no student"),
        ("stranger_777_00123_hw.py", "matches no student"),
        ("LATE_anon_aB3xZ_9003_hw.py", "matches no student"),
        ("Default group_assignsubmission_file_hw.py", "matches no student"),
        ("hw - Student One Other.py", "matches no student"),
    ],
)
def test_a_doubt_is_listed_and_never_guessed(read, path, reason):
    submissions, attention = read({path: "x", "00124/hw.py": "y"})
    assert list(submissions) == ["00124"]
    assert reason in attention[path].reason


def test_junk_is_ignored(read):
    junk = ["__MACOSX/00123/._a.py", ".DS_Store", "00123/__pycache__/a.pyc", "00124/problems.html"]
    junk += ["00123/.ipynb_checkpoints/a.ipynb"]
    submissions, attention = read({"00123/a.py": "x", **dict.fromkeys(junk, "junk")})
    assert ([s.files for s in submissions.values()], attention) == ([{"a.py": b"x"}], {})


def test_a_wrapper_that_holds_an_id_by_chance_is_still_a_wrapper(read):
    submissions, _ = read({"ML-hw1-00125/00123.py": "x", "ML-hw1-00125/00124.py": "y"})
    assert list(submissions) == ["00123", "00124"]


def test_a_students_files_come_together_and_their_zip_is_opened(read):
    own = zipped({"hw/a.py": "x", "hw/lib/b.py": "y", "__MACOSX/hw/._a.py": "junk"})
    submissions, _ = read({"00123.zip": own, "00123.txt": "z"})
    assert submissions["00123"].files == {"a.py": b"x", "lib/b.py": b"y", "00123.txt": b"z"}


@pytest.mark.parametrize("language", WORKSHEETS)
def test_the_worksheet_tells_namesakes_apart_and_gives_times(read, tmp_path, language):
    files = {
        "Participante_4711_assignsubmission_file/a.py": "x",
        "Participante_4711_assignsubmission_onlinetext/textoonline.html": "<p>[q1]</p><p>a = 1</p>",
        "Student Twin_4712_assignsubmission_file/a.py": "y",
    }
    submissions, attention = read(files, worksheet=save(tmp_path, WORKSHEETS[language]))
    assert attention == {}
    assert submissions["00123"].files == {"a.py": b"x", "textoonline.html": b"[q1]\na = 1\n"}
    times = {student: each.time.isoformat() for student, each in submissions.items()}
    assert times == {"00123": "2027-03-10T23:58:00", "00125": "2027-03-11T00:05:00"}


def test_a_groups_number_is_not_taken_for_a_participants(read, tmp_path):
    worksheet = save(
        tmp_path, "Identifier,Email address,Group\nParticipant 8,one@example.edu,Team 1"
    )
    submissions, attention = read({"Team 1_8_assignsubmission_file/a.py": "x"}, worksheet=worksheet)
    assert submissions == {}
    assert "group" in attention["Team 1_8_assignsubmission_file"].reason


def test_two_participants_with_one_students_name_are_both_listed(read):
    files = {f"Student One_{number}_assignsubmission_file/{number}.py": "x" for number in (1, 2)}
    submissions, attention = read(files)
    assert (submissions, [each.student for each in attention.values()]) == ({}, ["00123"] * 2)


def test_canvas_late_is_listed_and_still_marked(read):
    submissions, attention = read({"onestudent_LATE_101_1_a.py": "x", "onestudent_101_2_b.py": "y"})
    assert submissions["00123"].files == {"a.py": b"x", "b.py": b"y"}
    assert [("LATE" in each.reason, each.student) for each in attention.values()] == [(True, None)]


@pytest.mark.parametrize(
    "page",
    [
        "<p>[q1]</p>\n<p>a &lt;= 1<br />\nb&nbsp;= 2</p>",
        "<html><head><title>T</title></head><body>\n<h1>Quiz: Student One</h1>\n"
        "<div>[q1]<br>a &lt;= 1<div>b = 2</div></div></body></html>",
        "<pre>[q1]\na &lt;= 1\nb = 2</pre>",
    ],
)
def test_online_text_is_read_line_for_line(page):
    assert plain_text(page.encode()) == b"[q1]\na <= 1\nb = 2\n"


def test_a_file_may_name_its_own_student(read):
    files = {"mine/answers.txt": "student = 00124", "mine/a.py": "x", "b.txt": "student = 00123"}
    submissions, attention = read(files)
    assert (set(submissions["00124"].files), attention) == ({"answers.txt", "a.py"}, {})
    assert submissions["00123"].path == "b.txt"


def test_a_stray_sheet_cannot_displace_a_students_own(read):
    submissions, attention = read({"00123/answers.txt": "own", "other.txt": "student = 00123"})
    assert submissions["00123"].files == {"answers.txt": b"own"}
    assert "so does 00123" in attention["other.txt"].reason


def test_a_copied_sheet_does_not_outweigh_the_lms(read, tmp_path):
    files = {
        "Late Enrolment_9_assignsubmission_file/a.txt": "student = 00125",
        "enrolmentlate_777_1_a.txt": "student = 00123",
    }
    submissions, attention = read(files, worksheet=save(tmp_path, WORKSHEETS["en"]))
    assert (submissions, len(attention)) == ({}, 2)


def test_the_mapping_file_settles_by_path_or_name(read, tmp_path):
    files = {
        "Student Twin_5_assignsubmission_file/hw.py": "a",
        "hw.py": "b",
        "Unknown Person_6_assignsubmission_file/hw.py": "c",
        "notes.txt": "d",
    }
    text = "path;student\nStudent Twin_5_assignsubmission_file/;00126\nhw.py;124\n"
    mapping = save(tmp_path, text + "unknown person;00123\nnotes.txt;-\ntypo.py;00125\n")
    submissions, attention = read(files, mapping=mapping)
    contents = {student: each.files["hw.py"] for student, each in submissions.items()}
    assert (contents, list(attention)) == (
        {"00126": b"a", "00124": b"b", "00123": b"c"},
        ["typo.py"],
    )


def test_mapping_a_loose_file_leaves_its_namesakes_in_folders_alone(read, tmp_path):
    files = {"hw.py": "a", "00123/hw.py": "b", "stranger/hw.py": "c"}
    submissions, attention = read(files, mapping=save(tmp_path, "hw.py,00124\n"))
    assert (sorted(submissions), list(attention)) == (["00123", "00124"], ["stranger"])


def test_a_mapping_to_nobody_is_refused(read, tmp_path):
    with pytest.raises(Refusal, match="row 2: '999' matches no student"):
        read({"a.py": "x"}, mapping=save(tmp_path, "path,student\na.py,999\n"))


def test_a_damaged_member_is_named_with_its_student_and_the_rest_is_read(tmp_path):
    data = zipped({"00123/a.py": "intact", "00123/b.txt": "b", "00124/a.py": "x", "00125.zip": "?"})
    submissions, attention = read_path(save(tmp_path, data.replace(b"intact", b"broken"), "in.zip"))
    assert {s: list(each.files) for s, each in submissions.items()} == {
        "00123": ["b.txt"],
        "00124": ["a.py"],
    }
    damaged = {path: each.student for path, each in attention.items() if "damaged" in each.reason}
    assert damaged == {"00123/a.py": "00123", "00125.zip": "00125"}


def test_an_encrypted_member_is_named_with_its_student(tmp_path):
    data = bytearray(zipped({"00123/a.py": "x"}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    _, attention = read_path(save(tmp_path, bytes(data), "in.zip"))
    assert "encrypted" in attention["00123/a.py"].reason
    assert attention["00123/a.py"].student == "00123"


@pytest.mark.parametrize("encoding", ["utf-8", "cp850"])
def test_names_without_the_unicode_flag_keep_their_accents(tmp_path, encoding):
    name = "Estudante Três Ações.py".encode(encoding)
    data = zipped({"x" * len(name): "1"}).replace(b"x" * len(name), name)
    assert list(read_path(save(tmp_path, data, "in.zip"))[0]) == ["00124"]


@pytest.mark.parametrize("name", ["../00123.py", "/00123.py", "C:\\00123.py", "00123/../../a.py"])
def test_an_entry_that_would_escape_is_skipped_and_listed(tmp_path, name):
    submissions, attention = read_path(
        save(tmp_path, zipped({name: "x", "00124.py": "y"}), "in.zip")
    )
    assert list(submissions) == ["00124"]
    assert ["escape" in each.reason for each in attention.values()] == [True]


def test_links_are_not_followed(tmp_path):
    outside = save(tmp_path, "x", "outside/a.py")
    (tmp_path / "in/00123").mkdir(parents=True)
    (tmp_path / "in/00123/a.py").symlink_to(outside)
    (tmp_path / "in/00124").symlink_to(outside.parent)
    submissions, attention = read_path(tmp_path / "in")
    assert (submissions, [each.student for each in attention.values()]) == ({}, ["00123", "00124"])


@pytest.mark.parametrize(
    ("own", "reason"),
    [
        (lambda: {"a.py": bytes(limits.FILE_BYTES + 1)}, "over 10 MB"),
        (lambda: dict.fromkeys("abc", bytes(limits.FILE_BYTES)), "over 25 MB"),
        (lambda: dict.fromkeys(map(str, range(201)), "x"), "over 200 files"),
        (lambda: {"b.zip": zipped({"c.zip": zipped({"a.py": "x"})})}, "inside 2 other zips"),
    ],
)
def test_a_submission_past_a_limit_stops_no_other(tmp_path, own, reason):
    files = {"00123.zip": zipped(own(), zipfile.ZIP_DEFLATED), "00124.py": "x"}
    submissions, attention = read_path(save(tmp_path, zipped(files), "in.zip"))
    assert list(submissions) == ["00124"]
    assert [(reason in e.reason, e.student) for e in attention.values()] == [(True, "00123")]


@pytest.mark.parametrize("limit", ["DOWNLOAD_ENTRIES", "DOWNLOAD_BYTES"])
def test_a_download_past_a_limit_is_refused(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(Refusal, match="Grade it in parts"):
        read({"00123.py": "x", "00124.py": "y"})


def test_a_file_that_is_no_zip_is_refused(tmp_path):
    with pytest.raises(Refusal, match="neither a folder nor a readable zip"):
        read_path(save(tmp_path, "x", "in.zip"))


def test_contents_are_read_only_when_their_turn_comes(tmp_path):
    save(tmp_path, "first", "00123.py")
    save(tmp_path, "before", "00124.py")
    with open_download(tmp_path, CLASS) as download:
        assert (download.count, next(download.entries).student) == (2, "00123")
        save(tmp_path, "after", "00124.py")
        assert next(download.entries).files == {"00124.py": b"after"}


def test_short_ids_are_not_found_in_exercise_numbers(read):
    students = [Student("1", "Student A"), Student("2", "Student B")]
    submissions, attention = read({"1/2.py": "x", "hw-2.py": "y"}, students=students)
    assert (list(submissions), list(attention)) == (["1"], ["hw-2.py"])


def test_one_students_zip_is_unpacked_for_submit():
    files, attention = unpack({"hw.zip": zipped({"hw/a.py": "x", "../b.py": "y"}), "c.txt": b"z"})
    assert files == {"a.py": b"x", "c.txt": b"z"}
    assert [each.path for each in attention] == ["hw.zip/../b.py"]


PIECES = ["00123", "/", "\\", "..", "_", "7", "_assignsubmission_", "onlinetext", ".zip", ".html"]
NAMES = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=10).map("".join)


@given(st.lists(NAMES.map(lambda name: name.replace("\0", "") or "x"), max_size=6), st.text())
@example(names=[".zip", "/00123/00123"], content="")
def test_any_names_give_only_safe_files_of_known_students(tmp_path, names, content):
    submissions, _ = read_path(save(tmp_path, zipped(dict.fromkeys(names, content)), "in.zip"))
    assert set(submissions) <= {student.id for student in CLASS}
    for name in (name for each in submissions.values() for name in each.files):
        assert name.isprintable()
        assert not {"", ".", ".."} & set(name.split("/"))


@given(
    st.lists(st.sampled_from(["<p>", "</p>", "<br>", "<![", "&#", "<!--"]) | st.text(max_size=3))
)
def test_any_page_gives_text(pieces):
    assert plain_text("".join(pieces).encode()).decode().endswith("\n")
