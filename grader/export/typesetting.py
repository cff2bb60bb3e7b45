"""Typesets formulas for PDF as SVG, with ziamath, because the PDF engine knows no MathML.

That is the slowest step of printing. So a template leaves only a placeholder for each formula, and
a worker fills it in.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from html import escape, unescape
from importlib.resources import files
from xml.etree.ElementTree import Element, fromstring, tostring

from markupsafe import Markup
from ziamath.tex import tex2mml
from ziamath.zmath import Math

from exercises.refusal import Refusal

FONT = files("ziamath.fonts") / "STIXTwoMath-Regular.ttf"
"""The font that ziamath measures by. A formula's characters must be printed in it."""
_SIZE = 12
_EM = _SIZE / 1.08
"""A little under the size, since the maths font looks smaller than the text around it."""
_TEXT = re.compile(r"(?<=<mtext>).*?(?=</mtext>)")  # which the converter leaves unescaped
_PLACEHOLDER = re.compile(r'<svg class="([^"]*)" data-latex="([^"]*)"></svg>')


def placeholder(latex: str, display: bool) -> Markup:
    classes = "formula display" if display else "formula"
    return Markup('<svg class="{}" data-latex="{}"></svg>').format(classes, latex)


def typeset(html: str) -> str:
    """Replace each placeholder with its formula."""
    return _PLACEHOLDER.sub(lambda found: _formula(found[1], unescape(found[2])), html)


@lru_cache(maxsize=4000)
def _formula(classes: str, latex: str) -> str:
    """A picture that scales with its text and sits on the baseline."""
    try:
        math = Math(_mathml(latex), size=_SIZE, margin=0.5)
        svg = math.svgxml()
    except Exception as error:  # An instructor's formula may meet any limit of ziamath's.
        raise Refusal(f"The formula `{latex}` cannot be printed. Write it more simply.") from error
    view = svg.attrib["viewBox"]
    _left, top, width, height = map(float, view.split())
    if height < 0:  # ziamath's measure of a formula with nothing in it
        return ""
    style = f"width:{width / _EM:.3f}em;height:{height / _EM:.3f}em;"
    style += f"vertical-align:{-(top + height) / _EM:.3f}em"
    shapes = "".join(_shapes(svg, math))
    return f'<svg class="{classes}" style="{style}" viewBox="{view}">{shapes}</svg>'


def _mathml(latex: str) -> str:
    """MathML without redundant <mrow> elements, since each level of them doubles ziamath's work."""
    markup = _TEXT.sub(lambda text: escape(unescape(text[0])), tex2mml(latex))
    math = fromstring(re.sub(r' xmlns="[^"]*"', "", markup))
    for parent in reversed(list(math.iter())):
        for place, row in enumerate(parent):
            if row.tag == "mrow" and len(row) == 1 and row[0].tag in ("mn", "mi", "mtext"):
                parent[place] = row[0]
    if math[0].tag == "mrow":
        math[:] = math[0]
    return tostring(math, encoding="unicode")


def _shapes(svg: Element, math: Math) -> Iterator[str]:
    """ziamath's drawing, with text in place of outlines, which would make the PDF far larger.

    A glyph that no character stands for, such as a tall bracket, keeps its outline.
    """
    symbols = {f"#{symbol.get('id')}": symbol for symbol in svg.iter("symbol")}
    for shape in svg:
        if shape.tag not in ("symbol", "use"):
            yield tostring(shape, encoding="unicode")
        elif shape.tag == "use" and len(symbol := symbols[shape.attrib["href"]]):  # not a space
            left, top, _width, height = map(float, symbol.attrib["viewBox"].split())
            scale = float(shape.attrib["height"]) / height
            x, y = float(shape.attrib["x"]) - left * scale, float(shape.attrib["y"]) - top * scale
            if character := _character(symbol.attrib["id"], math):
                size = _SIZE * scale
                yield f'<text x="{x:.2f}" y="{y:.2f}" font-size="{size:.2f}">{character}</text>'
            else:
                place = f"translate({x:.2f} {y:.2f}) scale({scale:.3f})"
                yield f'<path transform="{place}" d="{symbol[0].attrib["d"]}"/>'


def _character(symbol_id: str, math: Math) -> str:
    """The letter, digit or sign, if any, of a symbol whose id ends with its number in the font."""
    number = symbol_id.rpartition("_")[2]
    characters = math.font.glyph_fromid(int(number)).char if number.isdecimal() else ()
    return escape(min((c for c in characters if unicodedata.category(c)[0] in "LNPS"), default=""))
