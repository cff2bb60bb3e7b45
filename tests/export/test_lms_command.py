"""`generate --format moodle|qti`: its variants, and what it says that it left out."""

import re

import pytest

from tests.courses import make_course
from tests.export.importers import canvas_groups, moodle_questions, unzip
from tests.export.sets import EVERY_KIND

SET = """
item = [
    { id = "q1", kind = "gini" },
    { id = "q2", kind = "gain", data = { children = [[6, 2], [3, 3]] } },
    { id = "q3", kind = "review", question = "pure-node", form = "written" },
]
"""


def export(course, format, *args, status=0):
    out = course.scratch / f"export.{format}"
    result = course.run("generate", "hw1", "--format", format, "--out", out, *args, status=status)
    return result, out.read_bytes() if out.exists() else None


def items_in(notices, heading, words):
    """The items that the notices with this heading and these words name."""
    lines = [line for line in notices.splitlines() if line.startswith(heading) and words in line]
    return {id for line in lines for id in line[len(heading) :].split(":")[0].strip().split(", ")}


def test_variants_differ_need_no_roster_and_issue_nothing(tmp_path):
    course = make_course(tmp_path, SET, students=0)
    result, data = export(course, "moodle")
    drawn, pinned, written = moodle_questions(data).values()
    assert (len({q.findtext("questiontext/text") for q in drawn}), len(pinned)) == (20, 1)
    assert len(written) == 1
    assert "has only" not in result.stderr  # q2 and q3 are meant to be the same for everyone
    assert "22 questions for 3 items" in result.stdout
    assert course.count("problems") == 0
    groups = canvas_groups(unzip(export(course, "qti", "--variants", 3)[1]))
    assert [len(group.findall("item")) for group in groups.values()] == [3, 1, 1]


def test_variants_rest_on_the_courses_secret(tmp_path):
    one, other = (make_course(tmp_path / name, SET, students=0) for name in "ab")
    first, again, theirs = (export(c, "moodle", "--variants", 2)[1] for c in (one, one, other))
    assert first == again != theirs


@pytest.mark.parametrize(("format", "steps"), [("moodle", "each step"), ("qti", "final part")])
def test_it_says_what_it_left_out_and_what_it_simplified(tmp_path, format, steps):
    course = make_course(tmp_path, EVERY_KIND, students=0)
    result, data = export(course, format, "--variants", 1)
    groups = moodle_questions(data) if format == "moodle" else canvas_groups(unzip(data))
    assert len(groups) == EVERY_KIND.count("[[item]]") - 2
    assert "(follow-through), verify a tree or run code" in result.stderr
    assert items_in(result.stderr, "Left out", "tree") == {"tree"}
    assert items_in(result.stderr, "Left out", "code") == {"code"}
    assert items_in(result.stderr, "Simplified", steps) >= {"gain", "root", "regression"}
    assert "entropy" in items_in(result.stderr, "Simplified", "coarse rounding")
    assert "purity" in items_in(result.stderr, "Simplified", "an order")
    assert "written" not in items_in(result.stderr, "Simplified", "")
    told = r"set the marks to .*\bgain = \d" if format == "moodle" else "comma is unverified"
    assert re.search(told, result.stderr)


@pytest.mark.parametrize("format", ["moodle", "qti"])
def test_a_set_with_nothing_to_export_is_refused(tmp_path, format):
    nodes = "data = { nodes = [[1, 1], [2, 2], [3, 3], [4, 4], [5, 5]] }"
    items = f'item = [{{ id = "q1", kind = "tree" }}, {{ id = "q2", kind = "purity", {nodes} }}]'
    result, data = export(
        make_course(tmp_path, items, students=0), format, "--variants=1", status=1
    )
    assert data is None
    assert "Left out q1: a tree" in result.stderr
    assert "Left out q2: ties" in result.stderr


def test_a_folder_or_a_senseless_number_of_variants_is_refused(tmp_path):
    course = make_course(tmp_path, SET, students=0)
    for count in (0, 501):
        assert "1 to 500" in export(course, "qti", "--variants", count, status=1)[0].stderr
    refused = course.run("generate", "hw1", "--format", "qti", "--out", tmp_path, status=1)
    assert "hw1.zip" in refused.stderr
