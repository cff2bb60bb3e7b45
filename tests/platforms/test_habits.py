"""What Windows and macOS do differently. `.ci/wine` runs these under Windows's Python too."""

import mimetypes
import os
import signal
import subprocess
import sys
import zipfile

import pytest

from grader.course.autograding.local_workers import LocalWorkers
from grader.course.course import Course
from grader.course.maintenance.unfinished_restore import claimed
from grader.course.problem_sets.cache import ProblemSetCache
from grader.file_names import any_length, portable_name
from grader.sandbox.limits import Limits
from grader.sandbox.outcomes import Returned
from grader.shell import expand_paths, windows_line
from grader.web.app import course_app
from tests.commands import COMMAND, run
from tests.courses import GAIN, RIGHT, make_course, write
from tests.sandbox.conftest import load


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("a@example.edu", "a@example.edu"),
        ("conceição 100%", "conceição 100%"),
        ('a:b|c?"', "a%3Ab%7Cc%3F%22"),
        ("Jr.", "Jr%2E"),
        ("aux", "%61ux"),
        ("COM1 .txt", "%43OM1 .txt"),
    ],
)
def test_a_name_is_changed_only_where_windows_forbids_it(name, written):
    assert portable_name(name) == written


def test_a_folder_named_as_on_windows_is_its_students_on_any_machine(tmp_path):
    course = make_course(tmp_path, students=0)
    course.run("roster", "import", write(tmp_path / "a.csv", "id,name\nlms|7,A\n"))
    course.grade({"lms%7C7/answers.txt": RIGHT})
    assert course.standing("lms|7") == (5, 1, False)
    course.run("feedback", "hw1", "--out", tmp_path / "out")
    (page,) = (tmp_path / "out").iterdir()
    assert page.name == ("lms%7C7.html" if sys.platform == "win32" else "lms|7.html")


def test_a_path_may_be_longer_than_windows_usually_allows(tmp_path):
    course, out = make_course(tmp_path), tmp_path / ("x" * (250 - len(str(tmp_path))))
    course.run("generate", "hw1", "--out", out)
    write(any_length(out / "001" / "answers.txt"), RIGHT)
    course.run("grade", "hw1", out)
    assert course.standing() == (5, 1, False)


def test_what_finder_and_office_leave_is_neither_run_nor_saved(tmp_path):
    course = make_course(tmp_path)
    for name in ("kinds/._mine.py", "sets/._hw1.toml", "sets/Thumbs.db", "sets/~$table.xlsx"):
        write(course.folder / name, b"\0\5\26\7")
    assert course.submit(RIGHT)["points"] == 5
    course.run("backup", tmp_path / "saved.zip")
    with zipfile.ZipFile(tmp_path / "saved.zip") as saved:
        sets = sorted(name for name in saved.namelist() if name.startswith("files/sets/"))
    assert sets == ["files/sets/hw1.toml", "files/sets/quiz.toml"]


def test_a_backup_that_spells_one_file_in_two_ways_is_restored(tmp_path):
    course = make_course(tmp_path, f'starter = "Start.py"\n{GAIN}')
    for name in ("start.py", "Start.py"):  # which Windows and macOS take for one
        write(course.folder / "sets" / name, "import math\n")
    course.run("backup", tmp_path / "saved.zip")
    run("restore", tmp_path / "saved.zip", tmp_path / "back")
    assert (tmp_path / "back/sets/Start.py").read_bytes() == b"import math\n"


def test_a_second_restore_leaves_a_running_one_alone(tmp_path):
    make_course(tmp_path).run("backup", saved := tmp_path / "saved.zip")
    with claimed(tmp_path / "back", []):
        assert "Another restore" in run("restore", saved, tmp_path / "back", status=1).stderr
    run("restore", saved, tmp_path / "back")


def test_the_site_sees_an_edit_of_the_same_length(tmp_path):
    course = make_course(tmp_path, f"due = 2031-03-10T10:00:00\n{GAIN}")
    path = course.folder / "sets" / "hw1.toml"
    os.utime(path, (0, 1e9))
    with Course(course.folder) as opened:
        cache = ProblemSetCache(opened)
        before = cache.sets()
        path.write_bytes(path.read_bytes().replace(b"03-10", b"03-17"))
        assert cache.sets().loaded["hw1"].schedule != before.loaded["hw1"].schedule


def test_scripts_are_served_as_scripts_whatever_the_registry_says(tmp_path):
    mimetypes.add_type("text/plain", ".js")
    with Course(make_course(tmp_path).folder) as course:
        client = course_app(course, None, "en").test_client()
        with client.get("/static/site.js") as reply:
            assert reply.mimetype == "text/javascript"


@pytest.mark.parametrize("stuck", ["while x: pass", "time.sleep(600 * x)"])
def test_a_timeout_with_no_sandbox_keeps_the_finished_cases_and_the_line(stuck):
    source = f"import time\ndef f(x):\n    {stuck}\n    return 7\n"
    with load(source, limits=Limits(wall_seconds=1), confined=False) as session:
        call = session.call("f", [[0], [0], [1]])
    assert (call.outcomes, call.failure) == ((Returned(7), Returned(7)), "timeout")
    assert call.place.line == 3


def test_piped_answers_may_be_in_any_encoding():
    typed = "solução\r\n".encode("cp1252") + "solução\r\n".encode()
    done = subprocess.run([*COMMAND, "quiz"], input=typed, capture_output=True, check=True)
    assert done.stdout.decode().count(": solução\n") == 2


def test_a_command_for_windows_has_the_quotes_that_cmd_knows():
    words = [r"C:\Program Files\python.exe", "-m", r"C:\Usuários\me", "psycopg[binary]>=3"]
    assert windows_line(words) == (
        r'"C:\Program Files\python.exe" -m C:\Usuários\me "psycopg[binary]>=3"'
    )


def test_wildcards_and_the_home_folder_are_expanded_and_other_text_is_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, "home")
    for name in ("b[1].py", "a.py", "x"):
        write(tmp_path / name, "")
    text = ["~5 min late", "$HOME and %HOME%", "?", "*.ipynb"]
    expanded = list(expand_paths(["*.py", "b[1]*.py", "~/trees", *text]))
    assert expanded == ["a.py", "b[1].py", "b[1].py", "home/trees", *text]


if sys.platform == "win32":
    import ctypes

    def allowed(path):
        """A file's access list, in Windows's own notation."""
        security, text = ctypes.windll.advapi32, ctypes.c_wchar_p()
        rules, size = ctypes.create_string_buffer(4096), ctypes.c_ulong()
        assert security.GetFileSecurityW(str(path), 4, rules, 4096, ctypes.byref(size))
        convert = security.ConvertSecurityDescriptorToStringSecurityDescriptorW
        assert convert(rules, 1, 4, ctypes.byref(text), None)
        return text.value

    def test_the_secret_and_a_backup_are_kept_from_other_users(tmp_path):
        run("init", tmp_path / "a")
        run("--course", tmp_path / "a", "backup", tmp_path / "a.zip")
        run("restore", tmp_path / "a.zip", tmp_path / "b")
        for name in ("a/secret", "a.zip", "b/secret"):
            assert not {"WD", "BU", "AU"} & set(
                allowed(tmp_path / name).replace(")", ";").split(";")
            )

    def test_a_file_that_excel_has_open_is_named_and_kept(tmp_path):
        course, out = make_course(tmp_path), write(tmp_path / "grades.csv", "mine")
        with out.open("rb"):
            refused = course.run("grades", "hw1", "--out", out, status=1)
        assert "open in another program" in refused.stderr
        assert [path.read_bytes() for path in tmp_path.glob("*grades*")] == [b"mine"]

    def test_the_language_is_that_of_windowss_menus(tmp_path, monkeypatch):
        for name in ("LC_ALL", "LC_MESSAGES", "LANG", "LANGUAGE"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setattr(ctypes.windll.kernel32, "GetUserDefaultUILanguage", lambda: 0x416)
        run("init", tmp_path)
        assert '"pt-BR"' in (tmp_path / "course.toml").read_text(encoding="utf-8")

    def test_more_jobs_than_a_pool_allows_are_cut_to_that(monkeypatch):
        monkeypatch.setattr("concurrent.futures.ProcessPoolExecutor.submit", lambda *_: None)
        with LocalWorkers(100, warm=False) as workers:  # the patch spares us starting them
            assert workers._pool._max_workers == 61

    def test_ctrl_c_is_not_a_crash_of_the_students():
        with pytest.raises(Exception, match=f"killed by signal {signal.SIGINT:d}"):
            load("import os\nos._exit(0xC000013A - 2**32)", confined=False)
