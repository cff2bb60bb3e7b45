from itertools import combinations
from xml.etree import ElementTree

import pytest

from exercises.text import LANGUAGES
from grader.marking.results import ItemResult, Result
from grader.render.environment import environment
from grader.render.pages import feedback_page
from grader.render.paper import Paper, PaperItem
from grader.render.trees import lay_out
from tests.tree_problems import LIBRARY, TENNIS, mark, marks, pinned

STUMP = "outlook = overcast -> yes\noutlook = rain -> yes\noutlook = sunny -> no"


def picture(result, lang="en"):
    html = str(environment(lang).globals["trees"].marked(result))
    return ElementTree.fromstring(html).find(".//svg")


@pytest.mark.parametrize("lang", LANGUAGES)
def test_only_the_first_bad_node_is_marked_and_not_by_colour_alone(lang):
    svg = picture(mark(TENNIS, STUMP), lang)
    dashed = ["stroke-dasharray" in box.attrib for box in svg.iter("rect")]
    assert dashed == [False, False, True, False]
    assert svg.find("desc").text.count("✗") == 1
    assert picture(mark(TENNIS, STUMP, max_depth=1), lang).find("circle") is None


def test_names_stay_text():
    table = {"columns": ["<i>", "y"], "rows": [["a&b", "<script>"], ["c", "no"]]}
    svg = picture(mark(table, "<i> = a&b -> <script>\n<i> = c -> no"))
    assert [text.text for text in svg.iter("text")] == ["<i>", "a&b", "<script>", "c", "no"]


def test_long_names_neither_overlap_nor_leave_the_picture():
    long = "a very long name that goes on and on " * 2
    shape = [0, 1, 2, 2, 2, 1, 1, 2, 3]
    layout = lay_out(
        [depth, long[: 9 * k] if depth else "", long[: 70 - 8 * k], False, ""]
        for k, depth in enumerate(shape)
    )
    for a, b in combinations(layout.boxes, 2):
        assert (
            2 * abs(a.x - b.x) > a.width + b.width
            or a.y + a.height < b.branch_top
            or (b.y + b.height < a.branch_top)
        )
    for box in layout.boxes:
        assert box.width / 2 < box.x < layout.width - box.width / 2
        assert box.y + box.height < layout.height


@pytest.mark.parametrize("released", [False, True])
def test_feedback_shows_the_gains_only_once_released(released):
    problem = pinned("tree", TENNIS)
    item = ItemResult("q1", 0.6, 1, problem.parts, tuple(marks(problem, tree=STUMP).values()))
    paper = Paper("hw1", "Set 1", (PaperItem("q1", 1, problem),), "00123", "Student 01")
    page = feedback_page(paper, Result("00123", "hw1", (item,), released), LIBRARY, "en")
    assert "with a cross on the first node" in page
    assert ("0.971" in page) == released
