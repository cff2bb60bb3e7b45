import numpy as np
import pytest
from scipy import stats

from grader.course.course import Course
from grader.course.problem_sets.loading import load_set
from grader.course.reports.item_statistics import UNMARKED, item_figures, spread
from tests.courses import GAIN, PARENT_ONLY, RIGHT, UNWEIGHTED, make_course

THREE_ITEMS = GAIN + "".join(
    GAIN.replace("q1", id).replace("points = 5", f"points = {points}")
    for id, points in (("q2", 2), ("q3", 1))
)
STEPS = RIGHT.splitlines()[1:]


def sheet(right_steps):
    """For each item, that many of its five steps. With none, the item is left out."""
    return "".join(
        "\n".join([f"[q{place}]", *STEPS[:count], ""])
        for place, count in enumerate(right_steps, start=1)
        if count
    )


def test_the_statistics_agree_with_scipy(tmp_path):
    steps = np.random.default_rng(1).integers(0, 6, (25, 3))
    steps[:, 0] = steps[:, 0].clip(1)
    course = make_course(tmp_path, THREE_ITEMS, students=26)
    sheets = zip(course.students, steps, strict=False)
    course.grade({f"{id}/answers.txt": sheet(row) for id, row in sheets})
    report = course.json("report", "hw1")

    points = steps / 5 * [5, 2, 1]
    totals = points.sum(axis=1)
    for place, item in enumerate(report["items"]):
        sat = steps[:, place] > 0
        own = points[sat, place]
        assert item["n"] == sat.sum()
        assert item["facility"] == pytest.approx(stats.tmean(steps[sat, place] / 5), abs=1e-6)
        assert item["item_rest"] == pytest.approx(
            stats.pearsonr(own, totals[sat] - own).statistic, abs=1e-6
        )
    grades = report["grades"]
    assert grades["n"] == sum(band["students"] for band in grades["bands"]) == 25
    names = ("mean", "deviation", "lowest", "lower_quartile", "median", "upper_quartile", "highest")
    quartiles = stats.scoreatpercentile(totals, [0, 25, 50, 75, 100])
    assert [grades[name] for name in names] == pytest.approx(
        [stats.tmean(totals), stats.tstd(totals), *quartiles], abs=1e-6
    )


def test_a_correlation_with_a_constant_is_undefined_and_not_zero(tmp_path):
    course = make_course(tmp_path, THREE_ITEMS)
    course.grade({f"00{n}/answers.txt": sheet([5, n, 0]) for n in (1, 2, 3)})
    items = course.json("report", "hw1")["items"]
    assert [(item["n"], item["facility"], item["item_rest"]) for item in items] == [
        (3, 1.0, None),
        (3, 0.4, None),
        (0, None, None),
    ]


def test_facility_is_of_the_first_readable_attempt_and_ignores_lateness(tmp_path):
    course = make_course(tmp_path, "due = 2020-01-01T00:00:00\n" + GAIN)
    course.grade({"001/answers.txt": "[q1]\nparent = O.94\n"})
    course.submit(UNWEIGHTED)
    course.submit(RIGHT)
    course.submit(PARENT_ONLY, student="002")
    (item,) = course.json("report", "hw1")["items"]
    assert (item["n"], item["facility"]) == (2, 0.5)


def test_a_grade_on_an_edge_is_in_the_band_above_it():
    bands = spread([0, 0.21, 0.63, 0.7], 0.7).bands
    assert [band.students for band in bands] == [1, 0, 0, 1, 0, 0, 0, 0, 0, 2]


def test_an_unmarked_answer_counts_as_its_items_mean_in_the_rest(tmp_path):
    with Course(make_course(tmp_path, THREE_ITEMS).folder) as course:
        items = load_set(course, "hw1").items[:2]
    first, second = item_figures(items, [0, 0.2, 0.5, 0.6, 1, UNMARKED])
    assert (second.n, second.facility) == (2, 0.4)
    assert first.item_rest == pytest.approx(stats.pearsonr([0, 0.5, 1], [0.2, 0.6, 0.4]).statistic)
