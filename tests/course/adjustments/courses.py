"""Courses with something to put right."""

import json
import zipfile
from types import SimpleNamespace

from sqlalchemy import MetaData

from grader.course.course import Course
from grader.course.people.roster import find_student
from grader.course.practice.store import Learner, record
from grader.marking.marks import PartMark
from tests.courses import make_course, write

# The share of the first class. With SLIP = 1 its key is that of the second.
KIND = """
from exercises.kind import Kind, Model
from exercises.parts import Number
from exercises.text import Text

SLIP = 1

class Data(Model):
    counts: list[int]

def draw(rng, options):
    return Data(counts=[int(rng.integers(1, 5)), int(rng.integers(6, 10))])

def solve(data):
    return [Number("share", Text.same("Share"), data.counts[SLIP] / sum(data.counts))]

BLOCKS = "".join(
    "{%% block %s %%}<p>Share of {{ data.counts }}</p>{%% endblock %%}" % name
    for name in ("statement", "hint", "solution")
)
KIND = Kind("share", 1, "3.3", Text.same("Share"), Model, Data, draw, solve, Text.same(BLOCKS))
"""
SHARE = '[[item]]\nid = "s1"\nkind = "share"\npoints = 2\ndata = { counts = [1, 3] }\n'
WRITTEN = """
[[item]]
id = "w1"
kind = "review"
question = "pure-node"
form = "written"
points = 2
"""
TRUE_SHARE, SLIPPED_SHARE = "[s1]\nshare = 0.25\n", "[s1]\nshare = 0.75\n"


def course_with_a_wrong_key(tmp_path, more=""):
    """Student 001 is right and has 0; student 002 agrees with the wrong key and has 2."""
    course = make_course(tmp_path, SHARE + more)
    write(course.folder / "kinds" / "share.py", KIND)
    course.run("show", "hw1", "--student", "001")
    course.submit(TRUE_SHARE)
    course.submit(SLIPPED_SHARE, student="002")
    return course


def mend_kind(course, old="SLIP = 1", new="SLIP = 0  # mended"):
    write(course.folder / "kinds" / "share.py", KIND.replace(old, new))


def written(text, item="w1"):
    return f"[{item}]\nanswer = {text}\n"


def every_row(course):
    """All that the course's database holds, by table."""
    with course.connection() as connection:
        found = MetaData()
        found.reflect(connection)
        return {
            name: sorted(map(tuple, connection.execute(table.select())), key=lambda row: row[0])
            for name, table in found.tables.items()
        }


def practise(course, student, text):
    """Record one practice answer of a student's."""
    with Course(course.folder) as opened:
        learner = Learner(opened, find_student(opened, student).pk)
        exercise = SimpleNamespace(topic=SimpleNamespace(id="gini", section="3.11"), seed=1)
        record(learner, exercise, {"gini": text}, [PartMark("gini", "wrong")])


def edited(backup, edit):
    """Rewrite a backup, after `edit` has changed its manifest or its members."""
    with zipfile.ZipFile(backup) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members.pop("treegrade.json"))
    edit(manifest, members)
    with zipfile.ZipFile(backup, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in {"treegrade.json": json.dumps(manifest), **members}.items():
            archive.writestr(name, data)
    return backup


def with_rows(table, change):
    """An edit of the lines of one table."""
    name = f"tables/{table}.jsonl"
    return lambda _, members: members.update({name: change(members[name])})
