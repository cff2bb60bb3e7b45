"""Renders a problem's statement, hint or worked solution from its kind's template."""

import re
from functools import cache
from typing import Literal

from jinja2 import Template
from markupsafe import Markup

from exercises.library import Library
from exercises.problem import Problem
from exercises.refusal import Refusal
from exercises.tables import Examples
from exercises.text import Language
from exercises.validation import validate
from grader.render.environment import environment
from grader.render.formulas import Typesetter, mathml

Block = Literal["statement", "hint", "solution"]


def block(
    problem: Problem, library: Library, name: Block, lang: Language, typeset: Typesetter = mathml
) -> Markup:
    """One block as HTML. Its template sees `data`, and `parts` by their ids."""
    kind = library.kind(problem.kind)
    values = {
        "data": validate(kind.data, problem.data, f"An issued `{kind.name}` problem"),
        "parts": {part.id: part for part in problem.parts},
    }
    where = f"The {lang} template of `{kind.name}`"
    try:
        template = _compile(kind.template.to(lang), lang, typeset)
        if name in template.blocks:
            html = Markup("".join(template.blocks[name](template.new_context(values))).strip())
            return _description(values["data"]) + html if name == "statement" else html
    except Exception as error:  # An instructor's own template may raise anything.
        raise Refusal(f"{where} fails in its {name}: {type(error).__name__}: {error}") from error
    raise Refusal(f"{where} needs a {{% block {name} %}}.")


def _description(data: object) -> Markup:
    """What the instructor says of the problem's dataset, in paragraphs."""
    table = getattr(data, "table", None)
    words = table.description if isinstance(table, Examples) else None
    paragraphs = re.split(r"\n\s*\n", words) if words else []
    return Markup().join(Markup("<p>{}</p>\n").format(each) for each in paragraphs)


@cache
def _compile(source: str, lang: Language, typeset: Typesetter) -> Template:
    return environment(lang, typeset).from_string(source)
