r"""Formulas are written once, in LaTeX between `\( \)` or `\[ \]`, and set for each medium."""

import re
from collections.abc import Callable
from functools import lru_cache
from xml.etree.ElementTree import tostring

from jinja2.ext import Extension
from latex2mathml.converter import convert_to_element
from markupsafe import Markup

Typesetter = Callable[[str, bool], Markup]
"""Turns LaTeX into markup; the flag says whether it stands on a line of its own."""

_FORMULA = re.compile(r"\\\((.+?)\\\)|\\\[(.+?)\\\]", re.DOTALL)
_DECIMAL_COMMA = re.compile(r"\d+,\d+")


class Formulas(Extension):
    """Marks the formulas in a template's source, so that users' text never becomes one."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        def mark(match: re.Match[str]) -> str:
            display = "true" if match[2] else "false"
            return f"{{% filter formula({display}) %}}{match[1] or match[2]}{{% endfilter %}}"

        return _FORMULA.sub(mark, source)


def formula(typeset: Typesetter, source: str, display: bool) -> Markup:
    """Typeset a formula. Decimal commas become text, or TeX would put a space after them."""
    latex = " ".join(Markup(source).unescape().split())
    return typeset(_DECIMAL_COMMA.sub(r"\\text{\g<0>}", latex), display)


@lru_cache(maxsize=20_000)
def mathml(latex: str, display: bool) -> Markup:
    """LaTeX as MathML, which browsers show with no script or download."""
    # The library's `convert` unescapes all its output, so `\text{<b>}` would become a tag.
    math = convert_to_element(latex, display="block" if display else "inline")
    markup = re.sub(r"&amp;(?=#x[0-9A-Fa-f]+;)", "&", tostring(math, encoding="unicode"))
    # Browsers space an operator wrongly unless what stands beside it is marked as a number.
    return Markup(re.sub(r"<mtext>(\d+,\d+)</mtext>", r"<mn>\1</mn>", markup))
