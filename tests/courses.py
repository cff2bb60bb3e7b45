"""Builds a small course through the real commands, for any test that needs one."""

import atexit
import os
import secrets
import shutil
import tempfile
import textwrap
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest import mock

from sqlalchemy import text

from grader.course.course import Course
from tests.commands import COMMAND, run, run_json

GAIN = """
[[item]]
id = "q1"
kind = "gain"
points = 5
data = { children = [[6, 2], [3, 3]] }
"""
"""The chapter's worked example, with a point for each of its five parts."""

CODE = """
[[item]]
id = "c1"
kind = "code"
task = "entropy"
"""

RIGHT = "[q1]\nparent = 0,940\nchild1 = 0,811\nchild2 = 1\nweighted = 0,892\ngain = 0,048\n"
UNWEIGHTED = RIGHT.replace("0,892", "0,906").replace("0,048", "0,035")
"""Earns 4 of 5: the gain follows through."""
PARENT_ONLY = "[q1]\nparent = 0,940\n"

ENTROPY = """\
import math

def entropy(counts):
    total = sum(counts)
    return -sum(c / total * math.log2(c / total) for c in counts if c)
"""


def write(path, content):
    """Write text or bytes, making the folders on the way."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def new_database():
    """The URL for a new course, or None for SQLite. The `database` fixture replaces this."""
    return


@dataclass
class SmallCourse:
    """A course in `folder`, with students 001, 002… and room for other files in `scratch`."""

    folder: Path
    scratch: Path
    students: list[str]

    def run(self, *args, **options):
        return run("--course", self.folder, *args, **options)

    def json(self, *args):
        return run_json("--course", self.folder, *args)

    def command(self, *args):
        """The arguments that run a command in a process of its own."""
        return [*COMMAND, *map(str, ("--course", self.folder, *args))]

    def write_set(self, toml, name="hw1"):
        return write(self.folder / "sets" / f"{name}.toml", textwrap.dedent(toml))

    def configure(self, toml):
        """Add to course.toml."""
        path = self.folder / "course.toml"
        write(path, f"{path.read_text(encoding='utf-8')}\n{toml}\n")

    def submit(self, content, *args, student="001", set="hw1", name="answers.txt", status=0):
        """Submit one file. Gives the result or, with another status, the message."""
        args = ("submit", set, write(self.scratch / "sent" / name, content), *args)
        if status:
            return self.run(*args, "--student", student, status=status).stderr
        return self.json(*args, "--student", student)

    def batch(self, files, name="batch"):
        """A folder with these files, such as {"001/answers.txt": RIGHT}."""
        for path, content in files.items():
            write(self.scratch / name / path, content)
        return self.scratch / name

    def grade(self, files, *args, set="hw1", name="batch"):
        return self.json("grade", set, self.batch(files, name), *args)

    def grades(self, set="hw1"):
        """Each student's row of `grades --json`."""
        return {row["student"]: row for row in self.json("grades", set)}

    def standing(self, student="001", set="hw1"):
        """A student's points, attempts and whether the grade is provisional."""
        row = self.grades(set)[student]
        return row["points"], row["attempts"], row["provisional"]

    def key_sheet(self, student="001", set="hw1"):
        """An answer sheet with the keys of a student's own typed problems."""
        lines = []
        for problem in self.json("show", set, "--student", student, "--key"):
            if problem["kind"] != "code":
                lines.append(f"[{problem['item']}]")
                lines += [f"{part['id']} = {part['key']}" for part in problem["parts"]]
        return "\n".join(lines) + "\n"

    @contextmanager
    def connection(self):
        """A write transaction on the course's database."""
        with Course(self.folder) as course, course.writing() as connection:
            yield connection

    def count(self, table):
        with self.connection() as connection:
            return connection.scalar(text(f"SELECT count(*) FROM {table}"))


def make_course(tmp_path, hw1=GAIN, *, students=3, lang="en"):
    """A course whose set hw1 is the given TOML or, with None, the example that `init` writes."""
    ids = [f"{number:03}" for number in range(1, students + 1)]
    course = SmallCourse(tmp_path / "course", tmp_path / "scratch", ids)
    shutil.copytree(Path(_template(students, lang).name), tmp_path, dirs_exist_ok=True)
    write(course.folder / "secret", secrets.token_hex(32) + "\n")
    if url := new_database():
        course.configure(f'database = "{url}"')
        (course.folder / "course.db").unlink()
        if ids:
            course.run("roster", "import", course.scratch / "roster.csv")
    if hw1 is not None:
        course.write_set(hw1)
    return course


@cache
def _template(students, lang):
    """A folder with a new course and its roster, made once by the real commands."""
    home = tempfile.TemporaryDirectory(prefix="treegrade-template-")
    atexit.register(home.cleanup)
    folder = Path(home.name, "course")
    with mock.patch.dict(os.environ, TREEGRADE_DATABASE=""):
        run("init", folder, "--lang", lang)
        if students:
            ids = (f"{number:03}" for number in range(1, students + 1))
            rows = "".join(f"{id},Student {id},s{id}@example.edu\n" for id in ids)
            roster = write(Path(home.name, "scratch/roster.csv"), f"id,name,email\n{rows}")
            run("--course", folder, "roster", "import", roster)
    return home
