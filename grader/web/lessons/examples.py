"""The made-up bus trips that the lessons work on.

They are not the chapter's examples, because a problem set may ask for those.
"""

from exercises.text import Text
from grader.translation import translator
from reference.table import Table

_ = translator("lessons")

NAMES: dict[str, Text] = {
    "late": _("late"),
    "on time": _("on time"),
    "arrival": _("arrival"),
    "delay": _("delay"),
    "passengers": _("passengers"),
    "period": _("period"),
    "morning": _("morning"),
    "noon": _("noon"),
    "evening": _("evening"),
    "rain": _("rain"),
    "roadworks": _("roadworks"),
    "yes": _("yes"),
    "no": _("no"),
    "heading": _("heading"),
    "centre": _("centre"),
    "suburb": _("suburb"),
}
CLASSES = NAMES["late"], NAMES["on time"]
PARENT = 10, 6
"""The node that every lesson on gain splits."""

TRIPS = Table(
    ("period", "rain", "roadworks", "arrival"),
    [
        ("morning", "yes", "no", "late"),
        ("morning", "yes", "yes", "late"),
        ("morning", "no", "no", "on time"),
        ("morning", "no", "yes", "on time"),
        ("noon", "no", "no", "on time"),
        ("noon", "yes", "no", "on time"),
        ("noon", "no", "no", "on time"),
        ("noon", "yes", "yes", "late"),
        ("evening", "no", "no", "late"),
        ("evening", "yes", "no", "late"),
        ("evening", "no", "yes", "late"),
        ("evening", "no", "no", "late"),
    ],
)

RUSH_HOUR = Table(
    ("period", "heading", "rain", "arrival"),
    [
        ("morning", "centre", "yes", "late"),
        ("morning", "centre", "yes", "late"),
        ("morning", "suburb", "no", "on time"),
        ("morning", "suburb", "no", "on time"),
        ("evening", "centre", "no", "on time"),
        ("evening", "centre", "yes", "on time"),
        ("evening", "suburb", "yes", "late"),
        ("evening", "suburb", "no", "late"),
    ],
)
"""Period and heading together decide the class, and neither gains anything alone."""


def _by_passengers(late: list[int], on_time: list[int]) -> Table:
    rows = [(count, "late") for count in late] + [(count, "on time") for count in on_time]
    return Table(("passengers", "arrival"), sorted(rows))


CROWDS = _by_passengers(late=[31, 45, 54], on_time=[12, 18, 26, 38])
NOISY = _by_passengers(late=[20, 38, 42, 46, 50, 58], on_time=[12, 16, 24, 28, 32, 54])
"""Crowded buses are late, but for two trips."""
UNSEEN = _by_passengers(late=[34, 40, 48, 53, 55], on_time=[14, 19, 21, 26, 30])
"""New trips, on which to try a tree grown on `NOISY`."""
DELAYS = Table(("passengers", "delay"), [(12, 1), (18, 3), (26, 2), (38, 8), (45, 12), (54, 10)])
