"""The lessons' pages. The server draws every picture, so that they need no script."""

from typing import Any

from flask import Blueprint, abort, jsonify, request
from werkzeug import Response

from exercises.rules import spell
from grader.course.practice.topics import topics
from grader.render.node_diagram import COLOURS
from grader.render.tree_steps import TreeSteps, visits
from grader.web.lessons import examples
from grader.web.lessons.catalogue import LESSONS
from grader.web.lessons.pictures import Slider, children_of
from grader.web.pages import render
from grader.web.site import site
from reference.builder import grow
from reference.impurity import entropy, gini, information_gain, misclassification_error
from reference.lookahead import best_depth_two
from reference.settings import Settings
from reference.tree import errors, leaves

views = Blueprint("lessons", __name__)

# A lesson's template is given counts or a table, and computes its results with these.
_TOOLS: dict[str, Any] = {
    "COLOURS": COLOURS,
    "Settings": Settings,
    "TreeSteps": TreeSteps,
    "best_depth_two": best_depth_two,
    "children_of": children_of,
    "entropy": entropy,
    "errors": errors,
    "examples": examples,
    "gini": gini,
    "grow": grow,
    "information_gain": information_gain,
    "leaves": leaves,
    "misclassification_error": misclassification_error,
    "spell": spell,
    "visits": visits,
}


@views.get("/lessons")
def index() -> str:
    return render("lessons/index.html")


@views.get("/lessons/<number>")
def page(number: str) -> Response | str:
    """A lesson, with its sliders where the query puts them. Its script gets the picture alone."""
    if number not in LESSONS:
        abort(404)
    title, picture = LESSONS[number]
    sliders = picture.sliders()
    chosen = {slider.name: _position(slider) for slider in sliders}
    drawn = render(
        f"lessons/pictures/{picture.template}.html",
        picture=picture,
        **(_TOOLS | picture.at(chosen)),
    )
    if request.accept_mimetypes.best == "application/json":
        return jsonify(picture=drawn)
    return render(
        f"lessons/sections/{number}.html",
        number=number,
        title=title,
        picture=picture,
        sliders=sliders,
        chosen=chosen,
        drawn=drawn,
        topic=next((t for t in topics(site().practice) if t.section == number), None),
        **_TOOLS,
    )


def _position(slider: Slider) -> int:
    asked = request.args.get(slider.name, str(slider.start))
    if asked not in map(str, range(slider.low, slider.high + 1)):
        abort(400)
    return int(asked)
