"""Jinja, set up for one language and one way of typesetting formulas."""

from datetime import datetime
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any

from babel.dates import format_datetime
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from exercises.methods import IMPURITIES, entropy_term, right_method
from exercises.nodes import parent_of
from exercises.parts import Part, letters
from exercises.rules import outline, spell, spell_branch, tally
from exercises.tables import everyone
from exercises.tasks.statement import statement
from exercises.text import Language, Text, decimal, grouped, plain, write
from grader.marking.parse_answer import number_form
from grader.marking.results import SIGNS, Explained, remarks, verdict_name
from grader.render.answer_sheet import how_to_answer
from grader.render.arithmetic import operands
from grader.render.errata import changes
from grader.render.formulas import Formulas, Typesetter, formula, mathml
from grader.render.markdown import headline, led_by, markdown, part_words
from grader.render.node_diagram import dots, swatch
from grader.render.plots import Axes
from grader.render.tree_steps import TreeSteps, class_list, cuts_tried, visits
from grader.render.trees import lay_out, listing
from grader.translation import translator
from reference.settings import Settings
from reference.tree import leaves

FOLDER = Path(__file__).parent
STYLESHEET = FOLDER / "style.css"
_MOMENT = {"en": "EEE d MMM y, HH:mm", "pt-BR": "EEE, dd/MM/y 'às' HH:mm"}


@cache
def environment(
    lang: Language, typeset: Typesetter = mathml, templates: Path | None = None
) -> Environment:
    """An environment that looks in the folder `templates` first, and then in the built-in one.

    A template prints a `Text` in its language and a float to three decimals. `show` holds the
    macros that picture data, `work` those that write out formulas and working, and `trees` those
    that do both for trees. An instructor's text goes through the filter `markdown` or, within a
    line, `phrase`.
    """

    def finalize(value: Any) -> Any:
        return write(value, lang) if isinstance(value, Text | float) else value

    def moment(when: datetime) -> str:
        return format_datetime(when, _MOMENT[lang], locale=lang.replace("-", "_"))

    def paragraphs(text: Text | str, lead: str = "") -> Markup:
        html = markdown(write(text, lang), typeset)
        return led_by(lead, html) if lead else html

    def words_of(text: Text | str, part: Part) -> Markup:
        return part_words(write(text, lang), part, typeset)

    folders = [folder for folder in (templates, FOLDER / "templates") if folder]
    env = Environment(
        loader=FileSystemLoader(folders),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        finalize=finalize,
        extensions=[Formulas],
    )
    env.filters |= {
        "cited": lambda text: text,  # the site links each § to its lesson; a file cannot
        "formula": partial(formula, typeset),
        "headline": lambda text: headline(write(text, lang), typeset),
        "markdown": paragraphs,
        "moment": moment,
        "phrase": lambda text: markdown(write(text, lang), typeset, inline=True),
        "plain": plain,
        "points": lambda points: plain(round(points, 2)),
        "say": partial(write, lang=lang),
        "words_of": words_of,
    }
    env.globals |= {
        "Axes": Axes,
        "IMPURITIES": IMPURITIES,
        "SIGNS": SIGNS,
        "changes": changes,
        "code_statement": statement,
        "decimal": decimal,
        "dots": dots,
        "entropy_term": entropy_term,
        "grouped": grouped,
        "how_to_answer": how_to_answer,
        "lang": lang,
        "letters": letters,
        "number_form": number_form,
        "operands": operands,
        "parent_of": parent_of,
        "Explained": Explained,
        "remarks": remarks,
        "right_method": right_method,
        "runs_of_listing": _runs_of_listing,
        "stylesheet": Markup(STYLESHEET.read_text(encoding="utf-8")),
        "swatch": swatch,
        "translator": translator,
        "verdict_name": verdict_name,
        "zip": zip,
    }
    env.globals["show"] = env.get_template("figures.html").module
    env.globals["work"] = env.get_template("working.html").module
    env.globals["words"] = env.get_template("words.html").module
    drawing = (lay_out, leaves, listing, outline)
    telling = (
        Settings,
        TreeSteps,
        class_list,
        cuts_tried,
        everyone,
        spell,
        spell_branch,
        tally,
        visits,
    )
    helpers = {helper.__name__: helper for helper in (*drawing, *telling)}
    env.globals["trees"] = env.get_template("trees.html").make_module(helpers)
    return env


def _runs_of_listing(text: str) -> list[tuple[bool, str]]:
    """Group lines into `(is_code, text)` runs. Code is indented by four spaces."""
    runs = groupby(text.split("\n"), lambda line: line.startswith("    "))
    return [(code, "\n".join(x.removeprefix("    ") for x in lines)) for code, lines in runs]
