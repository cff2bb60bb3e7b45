"""Which sections have a lesson. The words of each are in `templates/lessons/sections/`."""

import re
from typing import NamedTuple

from flask import url_for
from markupsafe import Markup, escape

from exercises.text import Language, Text, write
from grader.translation import translator
from grader.web.lessons.examples import CROWDS, DELAYS, NOISY, RUSH_HOUR, TRIPS, UNSEEN
from grader.web.lessons.pictures import (
    CutOnAxis,
    GrowingTree,
    LimitedTree,
    NodeCounts,
    Picture,
    TwoChildren,
)

_ = translator("lessons")


class Lesson(NamedTuple):
    title: Text
    picture: Picture


LESSONS = {
    "3.2": Lesson(_("Why split a node?"), TwoChildren((9, 1))),
    "3.3": Lesson(_("Pure and mixed nodes"), NodeCounts((6, 2))),
    "3.4": Lesson(_("Entropy"), NodeCounts((6, 2))),
    "3.5": Lesson(_("The ends of the entropy curve"), NodeCounts((7, 0))),
    "3.6": Lesson(_("Entropy, step by step"), NodeCounts((7, 4))),
    "3.7": Lesson(_("The gain of a split"), TwoChildren((8, 1))),
    "3.8": Lesson(_("The gain, step by step"), TwoChildren((3, 0))),
    "3.9": Lesson(_("The best attribute"), TwoChildren((2, 0))),
    "3.10": Lesson(_("From the root to the leaves: ID3"), GrowingTree(TRIPS)),
    "3.11": Lesson(_("Gini impurity"), NodeCounts((4, 1), "gini")),
    "3.12": Lesson(_("Gini impurity, step by step"), NodeCounts((7, 4), "gini")),
    "3.13": Lesson(_("The gain with Gini impurity"), TwoChildren((8, 1), ("gini",))),
    "3.14": Lesson(_("Entropy or Gini?"), TwoChildren((5, 0), ("entropy", "gini"))),
    "3.15": Lesson(_("Cutting a numeric attribute"), CutOnAxis(CROWDS, 22)),
    "3.16": Lesson(_("What greed costs"), GrowingTree(RUSH_HOUR)),
    "3.17": Lesson(_("Many values, and trees that memorise"), GrowingTree(NOISY, UNSEEN)),
    "3.18": Lesson(_("A split in regression"), CutOnAxis(DELAYS, 22, "squared_error")),
    "3.19": Lesson(_("When to stop"), LimitedTree(NOISY, UNSEEN)),
}


def link_sections(text: Text | str, lang: Language) -> Markup:
    """Text as HTML, in which each citation such as §3.7 is a link, if that section has a lesson."""

    def link(citation: re.Match[str]) -> str:
        if (section := citation[1]) not in LESSONS:
            return citation[0]
        address, title = url_for("lessons.page", number=section), LESSONS[section].title.to(lang)
        return Markup('<a href="{}" title="{}">{}</a>').format(address, title, citation[0])

    html = escape(text if isinstance(text, str) else write(text, lang))
    return Markup(re.sub(r"§(\d+(?:\.\d+)*)", link, str(html)))
