"""Makes problems' HTML self-contained: an LMS has none of our styles, and strips inline SVG."""

import hashlib
import re
from dataclasses import dataclass
from html import escape
from pathlib import Path

from bs4 import BeautifulSoup, Tag
from markupsafe import Markup

from exercises.library import Library
from exercises.problem import Problem
from exercises.text import Language, Text
from grader.render.environment import environment
from grader.render.images import Image, with_images
from grader.render.markdown import markdown
from grader.render.problems import Block, block

TEMPLATES = Path(__file__).parent / "templates"
_SVG = re.compile(r"<svg\b.*?</svg>", re.DOTALL)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CELL = "border: 1px solid #999; padding: 3px 10px"
_STYLES = {
    "table": "border-collapse: collapse; margin: 12px 0",
    "th, td": f"{_CELL}; text-align: left",
    ".count": f"{_CELL}; text-align: right",
    "caption": "caption-side: top; font-weight: bold",
    ".convention": "font-size: 0.9em",
    "img.own": "max-width: 100%",
    ".working": "margin-left: 1em",
}


@dataclass(frozen=True)
class Passage:
    """HTML, and the picture files that it shows, by name."""

    html: str
    pictures: dict[str, bytes]

    def __add__(self, other: "Passage") -> "Passage":
        return Passage(self.html + other.html, self.pictures | other.pictures)


def passage(
    problem: Problem, library: Library, name: Block, lang: Language, folder: str
) -> Passage:
    """A problem's statement or solution. `folder` is the LMS's URL prefix for attached files."""
    pictures = {}

    def attach(match: re.Match[str]) -> str:
        svg = BeautifulSoup(match[0], "html.parser").svg
        assert svg
        if svg.get("aria-hidden") == "true":
            return ""
        data = match[0].encode()
        if not svg.get("xmlns"):
            data = data.replace(b"<svg", b'<svg xmlns="http://www.w3.org/2000/svg"', 1)
        file = f"{hashlib.sha256(data).hexdigest()[:16]}.svg"
        pictures[file] = data
        alternative = str(svg.get("aria-label") or (svg.title.get_text() if svg.title else ""))
        return f'<img src="{folder}/{file}" alt="{escape(alternative)}">'

    html = _SVG.sub(attach, block(problem, library, name, lang, for_mathjax))
    return Passage("", pictures) + portable(html, library, folder)


def portable(html: str, library: Library, folder: str) -> Passage:
    """HTML with its styles inline, and the instructor's images as attached files."""
    pictures = {}

    def attach(image: Image) -> str:
        pictures[image.unique_name] = image.content
        return f"{folder}/{image.unique_name}"

    placed = with_images(html, library.folder, attach)
    return Passage(_restyle(BeautifulSoup(placed, "html.parser")), pictures)


def own_words(text: Text | None, library: Library, lang: Language, folder: str) -> Passage:
    """An instructor's Markdown, such as a set's instructions."""
    return portable(markdown(text.to(lang), for_mathjax) if text else "", library, folder)


def for_mathjax(latex: str, display: bool) -> Markup:
    """Wrap LaTeX for MathJax, with which both Moodle and Canvas render formulas in the browser."""
    return Markup(r"\[{}\]" if display else r"\({}\)").format(latex)


def fill(template: str, lang: Language, /, **values: object) -> str:
    """Render an export template, and remove the characters that XML does not allow."""
    text = environment(lang, for_mathjax, TEMPLATES).get_template(template).render(**values)
    return writable(text).strip()


def writable(text: str) -> str:
    return _NOT_XML.sub("", text)


def _restyle(page: BeautifulSoup) -> str:
    for ornament in page.select("[aria-hidden=true], td.picture, ul.outline"):
        ornament.decompose()
    for figure in page.select("figure:has(.tally)"):
        figure.replace_with(_tabulate(figure))
    for selector, style in _STYLES.items():
        for tag in page.select(selector):
            tag["style"] = style
    for wrapper in page.select("figure, figcaption, section"):
        wrapper.name = "div"
    for tag in page.select("[class], [tabindex]"):
        del tag["class"], tag["tabindex"]
    return str(page)


def _tabulate(figure: Tag) -> BeautifulSoup:
    """Turn a figure of node cards into a table: a row for each node, a column for each class."""
    rows, classes = [], []
    for card in figure.select(".node"):
        title, *counts = (bold.decode_contents() for bold in card.select("b"))
        classes = [item.get_text().rpartition(":")[0].strip() for item in card.select("li")]
        cells = "".join(f'<td class="count">{count}</td>' for count in counts)
        rows.append(f'<tr><th scope="row">{title}</th>{cells}</tr>')
    head = "".join(f'<th scope="col" class="count">{escape(name)}</th>' for name in classes)
    table = f"<table><thead><tr><td></td>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table>"
    return BeautifulSoup(table, "html.parser")
