"""The statistics of the class report."""

from collections.abc import Sequence

import numpy as np

from grader.course.problem_sets.loading import Item
from grader.render.report_data import Band, ItemFigures, Spread

BANDS = 10
UNMARKED = -1.0
"""In place of the credit of an answer that has no mark yet."""


def spread(points: Sequence[float], max_points: float) -> Spread:
    """The distribution of some grades, with the sample's standard deviation."""
    grades = np.array(points, dtype=float)
    # Rounding first keeps a grade that lies on an edge, such as 0.6 of 2, in the band above it.
    places = np.round(grades * BANDS / (max_points or 1), 6).astype(int).clip(0, BANDS - 1)
    edges = [round(max_points * k / BANDS, 6) for k in range(BANDS + 1)]
    bands = tuple(map(Band, edges, edges[1:], np.bincount(places, minlength=BANDS).tolist()))
    if not points:
        return Spread(0, bands)
    deviation = _tidy(grades.std(ddof=1)) if len(points) > 1 else None
    quartiles = map(_tidy, np.quantile(grades, [0, 0.25, 0.5, 0.75, 1]))
    return Spread(len(points), bands, _tidy(grades.mean()), deviation, *quartiles)


def item_figures(items: Sequence[Item], credits: Sequence[float]) -> tuple[ItemFigures, ...]:
    """Each item's facility (mean credit), and its correlation with the rest of the set.

    `credits` has each student's first-attempt credit on every item in turn, or NaN for none.
    In the rest of the set, no answer counts as 0, and an UNMARKED one as its item's mean.
    """
    table = np.array(credits, dtype=float).reshape(-1, len(items))
    unmarked = table == UNMARKED
    table[unmarked] = np.nan
    means = np.nansum(table, axis=0) / np.isfinite(table).sum(axis=0).clip(1)
    filled = np.where(unmarked, means, np.nan_to_num(table))
    points = filled * [0 if item.annulled else item.points for item in items]
    totals, figures = points.sum(axis=1), []
    for item, column, own in zip(items, table.T, points.T, strict=True):
        answered = ~np.isnan(column)
        scores, rest = column[answered].round(9), (totals - own)[answered].round(9)
        varies = len(scores) > 1 and np.ptp(scores) > 0 and np.ptp(rest) > 0
        figures.append(
            ItemFigures(
                id=item.id,
                kind=item.spec.kind,
                max_points=item.points,
                annulled=item.annulled,
                n=len(scores),
                facility=_tidy(scores.mean()) if len(scores) else None,
                item_rest=_tidy(np.corrcoef(scores, rest)[0, 1]) if varies else None,
            )
        )
    return tuple(figures)


def _tidy(value: float) -> float:
    return round(float(value), 6)
