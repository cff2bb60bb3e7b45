"""A course on a disk that takes no writes can still be read and backed up."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import islice
from types import SimpleNamespace

import pytest

from db.storage import Storage
from tests.commands import ROOT, need, run
from tests.courses import RIGHT, SmallCourse, make_course, write
from tests.db.rows import lasting_rows

RELEASED = ROOT / "tests/released/0.1.0/course"
RUNNER = """
import json, sys
from click.testing import CliRunner
from grader.cli.main import treegrade

for args in json.load(sys.stdin):
    result = CliRunner().invoke(treegrade, args, catch_exceptions=False)
    print(json.dumps(dict(status=result.exit_code, stdout=result.stdout, stderr=result.stderr)))
"""
CRASH = """
import os, sqlite3, sys
connection = sqlite3.connect(sys.argv[1], isolation_level=None)
connection.execute("UPDATE students SET name = 'Only in the WAL'")
os._exit(0)
"""


def read_only(path):
    """Take away the right to write. Gives the start of a command that cannot, even as root."""
    for each in (path, *path.rglob("*")):
        each.chmod(each.stat().st_mode & ~0o222)
    if os.geteuid():
        return []
    need(shutil.which("setpriv"), "setpriv (util-linux)")
    return ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]


def full(_folder):
    """Leave room for a small backup, but not for the 32 KiB in which SQLite indexes its WAL."""
    need(shutil.which("prlimit"), "prlimit (util-linux)")
    return ["prlimit", "--fsize=32000"]


def run_under(prefix, commands):
    """Each command's exit status, stdout and stderr. One process runs them all, to save time."""
    done = subprocess.run(
        [*prefix, sys.executable, "-B", "-c", RUNNER],
        input=json.dumps(commands, default=str),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return (SimpleNamespace(**json.loads(line)) for line in done.stdout.splitlines())


def copied(source, tmp_path, name):
    return SmallCourse(shutil.copytree(source, tmp_path / name), tmp_path, [])


@pytest.mark.parametrize(("disk", "why"), [(read_only, "its permissions"), (full, "disk is full")])
def test_it_is_read_and_backed_up_whole_and_a_write_is_refused(tmp_path, disk, why):
    old = copied(RELEASED, tmp_path, "old")
    with Storage(old.folder / "course.db") as storage, storage.writing() as connection:
        connection.exec_driver_sql("DELETE FROM students WHERE id <> '003'")  # for a small backup
    stored = (old.folder / "course.db").read_bytes()
    current = copied(old.folder, tmp_path, "current")
    current.run("roster", "list")
    crashed = copied(current.folder, tmp_path, "crashed")
    subprocess.run([sys.executable, "-c", CRASH, crashed.folder / "course.db"], check=True)
    (crashed.folder / "course.db-shm").unlink()
    sheet = write(tmp_path / "answers.txt", RIGHT)
    grades, submit = ["grades", "hw1", "--json"], ["submit", "hw1", sheet, "--student", "003"]
    others = [["attempts", "hw1", "--student", "003"], ["serve", "--port", "0"]]

    commands, twins = [], []
    for course in (old, current, crashed):
        twins.append(twin := copied(course.folder, tmp_path, f"writable-{course.folder.name}"))
        prefix = disk(course.folder)
        own = [grades, ["backup", twin.folder / "backup.zip"], submit]
        commands += [["--course", course.folder, *args] for args in own]
    results = run_under(prefix, commands + [["--course", current.folder, *x] for x in others])

    for twin in twins:
        shown, saved, sent = islice(results, 3)
        assert (shown.status, shown.stdout) == (0, twin.run(*grades).stdout), shown.stderr
        assert saved.status == 0, saved.stderr
        run("restore", twin.folder / "backup.zip", twin.folder / "back")
        assert lasting_rows(replace(twin, folder=twin.folder / "back")) == lasting_rows(twin)
        assert (sent.status, why in sent.stderr) == (1, True), sent.stderr
    attempts, served = results
    assert attempts.stdout == twins[1].run(*others[0]).stdout
    assert (served.status, why in served.stderr) == (1, True)
    assert "Only in the WAL" in twins[2].run("roster", "list").stdout
    assert (old.folder / "course.db").read_bytes() == stored


def test_reading_a_read_only_file_leaves_nothing_that_would_stop_a_later_writer(tmp_path):
    course = make_course(tmp_path)
    prefix = read_only(course.folder / "course.db")
    (listed,) = run_under(prefix, [["--course", course.folder, "roster", "list"]])
    assert "Student 003" in listed.stdout
    assert [path.name for path in course.folder.glob("course.db*")] == ["course.db"]
