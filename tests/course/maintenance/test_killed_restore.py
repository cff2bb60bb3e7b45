import json
import subprocess
import sys

import pytest

from grader.course.maintenance.unfinished_restore import claimed
from tests import courses
from tests.commands import ROOT, run
from tests.courses import SmallCourse, write
from tests.db.rows import lasting_rows

BACKUP = ROOT / "tests/released/0.1.0/backup.zip"
"""Of an older format, so that a restore has migrations to run too."""

KILLER = """
import json, os, signal, sys
import alembic.command
from sqlalchemy import Engine, event
import grader.cli.restore
from grader.cli.main import treegrade

def about_to(step):
    if step.startswith(point):
        os.kill(os.getpid(), signal.SIGKILL)

def audit(name, details):
    if name in ("open", "os.rename"):
        about_to(f"{name} {os.path.basename(str(details[0]))}")

for point in json.loads(sys.argv[1]):
    if not os.fork():
        sys.addaudithook(audit)
        event.listen(Engine, "before_cursor_execute", lambda *call: about_to(call[2]))
        event.listen(Engine, "commit", lambda _: about_to("COMMIT"))
        treegrade(sys.argv[2:])
    assert os.waitstatus_to_exitcode(os.wait()[1]) == -signal.SIGKILL, point
"""
LAST = "os.rename .unfinished-restore"


def kill_at(points, *args):
    """Run a command once for each point, and kill it there. Each run must get that far."""
    subprocess.run([sys.executable, "-c", KILLER, json.dumps(points), *map(str, args)], check=True)


def files_of(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.usefixtures("database")
def test_a_restore_killed_at_any_point_is_finished_by_running_it_again(tmp_path):
    url, folder = courses.new_database(), tmp_path / "killed"
    restore = ("restore", BACKUP, folder, *(["--database", url] if url else []))
    kill_at(["open secret", "INSERT INTO marks", "COMMIT", LAST, "open hw1.toml", LAST], *restore)
    assert "course.toml" in run("--course", folder, "grades", "hw1", status=1).stderr
    assert "unfinished restore" in run("init", folder, status=1).stderr

    left = files_of(write(folder / "sets" / "notes.txt", "mine").parents[1])
    assert "notes.txt, which is not in this backup" in run(*restore, status=1).stderr
    assert files_of(folder) == left
    (folder / "sets" / "notes.txt").unlink()

    run(*restore)
    run("restore", BACKUP, whole := tmp_path / "whole")
    rows = [lasting_rows(SmallCourse(each, tmp_path, [])) for each in (folder, whole)]
    assert rows[0] == rows[1]
    assert {*files_of(folder), *files_of(whole)} == set(files_of(whole))
    assert "already holds a course" in run(*restore, status=1).stderr


def test_a_database_that_was_used_since_is_not_taken_for_the_killed_restores(postgres, tmp_path):
    url = postgres.new_database()
    restore = ("restore", BACKUP, tmp_path / "killed", "--database", url)
    kill_at([LAST], *restore)
    postgres.execute("UPDATE instructor SET link_counter = link_counter + 1", url)
    assert "Name an empty one" in run(*restore, status=1).stderr


def test_a_running_restore_is_not_taken_for_a_killed_one(tmp_path):
    with claimed(tmp_path, []):
        secret = write(tmp_path / "secret", "half")
        assert "still filling" in run("restore", BACKUP, tmp_path, status=1).stderr
        assert secret.read_text() == "half"
