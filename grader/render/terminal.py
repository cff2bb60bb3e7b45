"""A problem as terminal text, made from the same HTML that its page shows."""

import re
import sys
import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby, zip_longest

from bs4 import BeautifulSoup, Tag
from bs4.element import PageElement, PreformattedString

from exercises.library import Library
from exercises.parts import Part
from exercises.problem import Problem
from exercises.text import Language
from grader.render import problems
from grader.render.environment import environment
from grader.render.markdown import is_markdown, markdown
from grader.render.terminal_formulas import formula_text

WIDTH = 80
_BREAK = "\u2028"
"""Stands for `<br>` while the HTML's own line ends are folded into spaces."""
_SHORT_BRACKETS = re.compile(r"\([^()]{1,16}\)")
_BLOCKS = {
    *("p", "div", "figure", "figcaption", "section", "blockquote", "details", "summary"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "dl", "dt", "dd", "ul", "ol", "table", "pre"),
}


def problem_text(
    problem: Problem,
    library: Library,
    lang: Language,
    block: problems.Block = "statement",
    width: int = WIDTH,
) -> str:
    """One block of a problem. The statement ends with the tolerance and each part's options."""
    html = problems.block(problem, library, block, lang)
    if block != "statement":
        return html_text(html, width)
    macros = vars(environment(lang).get_template("questions.html").module)
    paragraphs = [html_text(html + macros["tolerance"](problem.parts), width)]
    for part in problem.parts:
        if options := html_text(macros["options"](part), width):
            label = f"{part.label.to(lang)}\n" if len(problem.parts) > 1 else ""
            paragraphs.append(label + options)
    return "\n\n".join(paragraphs)


def keyed_text(problem: Problem, library: Library, lang: Language, *, key: bool) -> str:
    """A statement and, with `key`, its worked solution and the answers as a sheet takes them."""
    texts = [problem_text(problem, library, lang)]
    if key:
        answers = ((part.id, part.answer.to(lang)) for part in problem.parts)
        lines = (f"{id} =\n{text}" if "\n" in text else f"{id} = {text}" for id, text in answers)
        texts += [problem_text(problem, library, lang, "solution"), "\n".join(lines)]
    return "\n\n".join(texts)


def words_text(source: str, part: Part) -> str:
    """A part's reason, model answer or point of its rubric, as text that is not yet wrapped."""
    return html_text(markdown(source), sys.maxsize) if is_markdown(part) else source


def html_text(html: str, width: int = WIDTH) -> str:
    """HTML as paragraphs, lists and aligned tables. Only prose is wrapped."""
    return "\n\n".join(_paragraphs(BeautifulSoup(html, "html.parser"), width))


def wrap(text: str, width: int, prefix: str = "") -> str:
    """Wrap prose, indented under `prefix`. Short brackets such as (9, 5) stay on one line."""
    tied = _SHORT_BRACKETS.sub(lambda match: match[0].replace(" ", "\xa0"), text)
    lines = textwrap.wrap(tied, max(width - len(prefix), 20), break_on_hyphens=False)
    return _hang("\n".join(lines).replace("\xa0", " "), prefix)


def _hang(text: str, prefix: str) -> str:
    return prefix + textwrap.indent(text, " " * len(prefix))[len(prefix) :]


def _paragraphs(parent: Tag, width: int) -> Iterator[str]:
    for is_block, nodes in groupby(parent.children, _is_block):
        if is_block:
            for tag in nodes:
                if isinstance(tag, Tag) and not _is_hidden(tag):
                    yield from filter(None, _block(tag, width))
        elif lines := [line for line in _lines(nodes) if line]:
            yield "\n".join(wrap(line, width) for line in lines)


def _block(tag: Tag, width: int) -> Iterable[str]:
    classes = tag.get_attribute_list("class")
    if tag.name == "pre" or tag.has_attr("data-text"):
        return [textwrap.indent(str(tag.get("data-text") or tag.get_text()).strip("\n"), "    ")]
    if tag.name == "table":
        return [_table(tag)]
    if tag.name in ("ul", "ol"):
        return [_list(tag, width)]
    if tag.get("role") == "img":
        return [wrap(_inline(tag), width)]
    if "node" in classes:
        return [_node(tag, width)]
    if "children" in classes:
        *others, last = _paragraphs(tag, width - 5)
        return [*(_hang(child, "  ├─ ") for child in others), _hang(last, "  └─ ")]
    if "nodes" in classes or "split" in classes:
        return ["\n".join(_paragraphs(tag, width))]
    return _paragraphs(tag, width)


def _node(card: Tag, width: int) -> str:
    """A node's card on one line: its title, then its count of each class."""
    title = _line(child for child in card.children if not _is_block(child))
    return wrap(f"{title}  ({', '.join(_line([item]) for item in card.find_all('li'))})", width)


def _list(tag: Tag, width: int) -> str:
    items = []
    for number, item in enumerate(
        tag.find_all("li", recursive=False), int(str(tag.get("start", "1")))
    ):
        prefix = f"  {number}. " if tag.name == "ol" else "  • "
        if letter := item.find(class_="letter"):
            prefix = f"  {letter.extract().get_text()}) "
        items.append(_hang("\n".join(_paragraphs(item, width - len(prefix))), prefix))
    return "\n".join(items)


def _table(table: Tag) -> str:
    rows = [line for row in table.find_all("tr") for line in _row(row)]
    columns = [_aligned(column) for column in zip_longest(*rows, fillvalue="") if any(column)]
    lines = ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
    if table.thead:
        lines.insert(len(table.thead.find_all("tr")), "  ".join("─" * len(c[0]) for c in columns))
    caption = [_line([table.caption])] if table.caption else []
    return "\n".join([*caption, *(f"  {line}" for line in lines)])


def _row(row: Tag) -> Iterator[tuple[str, ...]]:
    """A table row as lines of cells: as many lines as its tallest cell has."""
    cells: list[list[str]] = []
    for cell in row.find_all(["th", "td"]):
        first, *others = [line for line in _lines([cell]) if line] or [""]
        cells.append([first, *(f"  {line}" for line in others)])
        cells += [[]] * (int(str(cell.get("colspan", "1"))) - 1)
    return zip_longest(*cells, fillvalue="")


def _aligned(column: tuple[str, ...]) -> list[str]:
    """Pad a column's cells: numbers are right-aligned, and words left-aligned."""
    numeric = all(set(cell) <= set("0123456789.,−-") for cell in column[1:])
    return [f"{cell:{'>' if numeric else '<'}{max(map(len, column))}}" for cell in column]


def _line(nodes: Iterable[PageElement]) -> str:
    return "; ".join(filter(None, _lines(nodes)))


def _lines(nodes: Iterable[PageElement]) -> list[str]:
    return [" ".join(line.split()) for line in "".join(map(_inline, nodes)).split(_BREAK)]


def _inline(node: PageElement) -> str:
    if not isinstance(node, Tag):
        return "" if isinstance(node, PreformattedString) else str(node)
    if _is_hidden(node):
        return ""
    if node.name == "br":
        return _BREAK
    if node.name == "math":
        edge = _BREAK if node.get("display") == "block" else ""
        return f"{edge}{formula_text(node)}{edge}"
    if node.name in ("svg", "img") or node.get("role") == "img":
        return _alternative(node)
    if node.name == "a" and node.get("href") not in (None, node.get_text()):
        return f"{''.join(map(_inline, node.children))} ({node['href']})"
    return "".join(map(_inline, node.children))


def _alternative(picture: Tag) -> str:
    """A picture's name and, where it has one, its description."""
    title, description = (_line(picture.find_all(name, limit=1)) for name in ("title", "desc"))
    name = str(picture.get("aria-label") or picture.get("alt") or title)
    words = ". ".join(filter(None, (name, description)))
    words = ": ".join(filter(None, (words, str(picture.get("data-file") or ""))))
    return f"[{words}]" if words else ""


def _is_block(node: PageElement) -> bool:
    return isinstance(node, Tag) and node.name in _BLOCKS


def _is_hidden(tag: Tag) -> bool:
    return tag.get("aria-hidden") == "true" or tag.name in ("style", "script")
