"""Typesets formulas for PDF with ziamath, because WeasyPrint silently prints MathML as flat text.

Drawing every glyph from SVG would take longer than all the rest of an answer key. So the HTML has
an empty placeholder for each formula, and `pdf_worker` draws there from glyphs stored only once.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from html import escape, unescape
from xml.etree.ElementTree import Element, fromstring, tostring

from markupsafe import Markup
from ziamath.tex import tex2mml
from ziamath.zmath import Math

from exercises.refusal import Refusal
from grader.export.pdf_worker import FormulaOutline, PrintablePage

_SIZE = 12
_EM = _SIZE / 1.08
"""A little under the size, since the maths font looks smaller than the text around it."""
_TEXT = re.compile(r"(?<=<mtext>).*?(?=</mtext>)")  # which the converter leaves unescaped
_PLACE = re.compile(r'data-latex="([^"]*)"')


def typeset(latex: str, display: bool) -> Markup:
    """A box of the formula's size that scales with its text and sits on the baseline."""
    try:
        (left, top, width, height), drawing = _draw(latex)
    except Exception as error:  # An instructor's formula may meet any limit of ziamath's.
        raise Refusal(f"The formula `{latex}` cannot be printed. Write it more simply.") from error
    style = f"width:{width / _EM:.3f}em;height:{height / _EM:.3f}em;"
    style += f"vertical-align:{-(top + height) / _EM:.3f}em"
    common = Markup('class="formula{}" style="{}"').format(" display" if display else "", style)
    if isinstance(drawing, FormulaOutline):
        return Markup('<span {} data-latex="{}"></span>').format(common, latex)
    return Markup(f'<svg {common} viewBox="{left} {top} {width} {height}">{drawing}</svg>')


def printable_page(html: str) -> PrintablePage:
    """Give each formula's placeholder an id, and collect the outline to draw at each id."""
    formulas: dict[str, FormulaOutline] = {}

    def number(place: re.Match[str]) -> str:
        id, (_box, outline) = f"formula-{len(formulas)}", _draw(unescape(place[1]))
        assert isinstance(outline, FormulaOutline)
        formulas[id] = outline
        return f'id="{id}"'

    return PrintablePage(_PLACE.sub(number, html), formulas)


@lru_cache(maxsize=4000)
def _draw(latex: str) -> tuple[list[float], FormulaOutline | str]:
    """A formula's view box and outline. A formula with a frame or a strike-through stays SVG."""
    svg: Element = Math(_mathml(latex), size=_SIZE, margin=0.5).svgxml()
    left, top, width, _height = box = _numbers(svg.attrib["viewBox"])
    if any(shape.get("stroke") for shape in svg):
        return box, "".join(tostring(shape, encoding="unicode") for shape in svg)
    glyphs = {
        symbol.attrib["id"]: _glyph(path.attrib["d"])
        for symbol in svg.iter("symbol")
        for path in symbol
    }
    return box, FormulaOutline(width, f"1 0 0 1 {-left} {-top} cm {' '.join(_shapes(svg))}", glyphs)


def _mathml(latex: str) -> str:
    """MathML without redundant <mrow> elements, since each level of them doubles ziamath's work."""
    markup = _TEXT.sub(lambda text: escape(unescape(text[0])), tex2mml(latex))
    math = fromstring(re.sub(r' xmlns="[^"]*"', "", markup))
    for parent in reversed(list(math.iter())):
        for place, row in enumerate(parent):
            if row.tag == "mrow" and len(row) == 1 and row[0].tag in ("mn", "mi", "mtext"):
                parent[place] = row[0]
    math[:] = math[0]
    return tostring(math, encoding="unicode")


def _shapes(svg: Element) -> Iterator[str]:
    """PDF operators for each glyph and each bar. The symbol of a space is empty."""
    views = {f"#{s.get('id')}": _numbers(s.attrib["viewBox"]) for s in svg.iter("symbol") if len(s)}
    for shape in svg:
        x, y, width, height = (float(shape.get(k, 0)) for k in ("x", "y", "width", "height"))
        if shape.tag == "rect":
            yield f"{x} {y} {width} {height} re f"
        elif (href := shape.get("href", "")) in views:
            left, top, _width, full = views[href]
            k = height / full
            yield f"q {k:.3f} 0 0 {k:.3f} {x - left * k:.2f} {y - top * k:.2f} cm /{href[1:]} Do Q"


@cache
def _glyph(path: str) -> str:
    """An SVG path as PDF operators, which have cubic curves only."""
    operators: list[str] = []
    pen: list[float] = []
    for command, arguments in re.findall(r"([MLQCZ])([^MLQCZ]*)", path):
        points = _numbers(arguments)
        if command == "Q":
            ends, control = pen + points[2:], points[:2] * 2
            points = [(a + 2 * b) / 3 for a, b in zip(ends, control, strict=True)] + points[2:]
        operators += [f"{x:.3f}" for x in points]
        operators.append({"M": "m", "L": "l", "Z": "h"}.get(command, "c"))
        pen = points[-2:]
    return " ".join([*operators, "f"])


def _numbers(text: str) -> list[float]:
    return [float(number) for number in text.replace(",", " ").split()]
