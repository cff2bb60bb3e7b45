"""A set's code items as a notebook: statements, stubs and a self-check."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from textwrap import indent
from typing import Any

import nbformat
from bs4 import BeautifulSoup, Tag
from markupsafe import Markup, escape
from nbformat import v4

from exercises.library import Library
from exercises.tasks.catalogue import call_of
from exercises.tasks.starter import imports, stubs
from exercises.text import Language, plain
from grader.decoding import decode
from grader.marking.code.marker import CodeItem
from grader.render.images import with_images
from grader.render.paper import Paper, PaperItem, Starter
from grader.render.problems import block, instructions
from grader.render.self_check import self_check_source
from grader.translation import translator

_ = translator("code")

# nbformat has no type annotations.
_format: Any = nbformat
_v4: Any = v4

_BLOCKS = {"p", "div", "figure", "blockquote", "pre", "ul", "ol", "table", "h3", "h4"}
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def notebook(
    paper: Paper,
    items: Mapping[str, CodeItem],
    starter: Starter | None,
    library: Library,
    lang: Language,
) -> str:
    """Our own notebook or, given a starter, the instructor's. Either ends with the self-check."""
    if starter and starter.is_notebook:
        book = _format.reads(decode(starter.content), as_version=4)
        own = [question for question in paper.questions if question.id in items]
        told = [_statement(q, library, lang) for q in own if q.problem.statement]
        texts = filter(None, [_instructions(paper, library, lang), *told])
        book.cells[:0] = map(_v4.new_markdown_cell, texts)
    else:
        book = _v4.new_notebook(
            metadata={"kernelspec": _KERNEL, "language_info": {"name": "python"}}
        )
        book.cells = list(_cells(paper, items, starter, library, lang))
    title = _("Self-check").to(lang)
    check = _v4.new_code_cell(f"# @title {title}\n{self_check_source(items, lang)}")
    check.metadata = {"cellView": "form", "jupyter": {"source_hidden": True}}
    advice = _(
        "Run every cell above, and then the one below. It tries your code on the public cases."
    )
    book.cells += [_v4.new_markdown_cell(f"## {title}\n\n{advice.to(lang)}"), check]
    book.nbformat_minor = _v4.nbformat_minor
    for number, cell in enumerate(book.cells, start=1):
        cell.id = f"cell-{number}"  # not random, so that generating again changes no file
    return str(_format.writes(book)) + "\n"


def _cells(
    paper: Paper,
    items: Mapping[str, CodeItem],
    starter: Starter | None,
    library: Library,
    lang: Language,
) -> Iterator[Any]:
    """Each statement, then its stubs. A class that items share follows the last of them."""
    parts = [asked.part for asked in items.values()]
    recipient = paper.names if paper.student else paper.variant
    advice = _("Write your code in the cells below. Then download this notebook, and send it.")
    yield _v4.new_markdown_cell(
        f"# {_escaped(paper.title)}\n\n{_escaped(recipient)}\n\n{advice.to(lang)}"
    )
    if text := _instructions(paper, library, lang):
        yield _v4.new_markdown_cell(text)
    waiting = {} if starter else stubs(parts, lang, brief=True)
    if not starter:
        yield _v4.new_code_cell(imports(parts))
    questions = [question for question in paper.questions if question.id in items]
    for place, question in enumerate(questions):
        yield _v4.new_markdown_cell(_statement(question, library, lang))
        later = {part.id for part in parts[place + 1 :]}
        for name in call_of(parts[place].spec).defined:
            if name in waiting and name not in later:
                yield _v4.new_code_cell(waiting.pop(name))
    if starter:
        yield _v4.new_code_cell(decode(starter.content).replace("\r\n", "\n").strip())


def _statement(question: PaperItem, library: Library, lang: Language) -> str:
    points = _("Points: {points}", points=plain(question.points)).to(lang)
    html = block(question.problem, library, "statement", lang, _dollars)
    return f"## {_escaped(question.id)} ({points})\n\n{_cell_text(html, library)}"


def _instructions(paper: Paper, library: Library, lang: Language) -> str:
    return _cell_text(instructions(paper, lang, _dollars), library)


def _cell_text(html: str, library: Library) -> str:
    return _blocks(BeautifulSoup(with_images(html, library.folder), "html.parser"))


def _dollars(latex: str, display: bool) -> Markup:
    """A formula as Jupyter and Colab take it."""
    return Markup("<math>{0}{1}{0}</math>").format(
        "$$" if display else "$",
        latex.replace("<", r"\lt "),  # or Jupyter may see a tag
    )


def _blocks(parent: Tag) -> str:
    """HTML as Markdown that Jupyter reads as we do: its rules for `$` and for HTML are not ours."""
    pieces: list[str] = []
    for is_block, run in groupby(parent.children, _is_block):
        nodes = list(run)
        pieces += map(_block, nodes) if is_block else [_inline(nodes)]
    return "\n\n".join(filter(None, pieces))


def _is_block(node: Any) -> bool:
    return node.name in _BLOCKS


def _block(tag: Any) -> str:
    if tag.name == "pre":
        return f"```python\n{tag.get_text().rstrip()}\n```"
    if tag.name in ("ul", "ol"):
        sign = "- " if tag.name == "ul" else f"{tag.get('start', 1)}. "
        items = (_blocks(item) for item in tag.find_all("li", recursive=False))
        return "\n".join(sign + indent(item, " " * len(sign)).lstrip() for item in items)
    if tag.name == "blockquote":
        return indent(_blocks(tag), "> ", lambda _line: True)
    if tag.name in ("h3", "h4"):
        return f"{'#' * int(tag.name[1])} {_inline(tag)}"
    if tag.name != "table":
        return _blocks(tag)
    header, *body = ([_inline(cell) for cell in row.select("th, td")] for row in tag.select("tr"))
    table = "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))
    return "\n\n".join([*(f"{_inline(caption)}:" for caption in tag.select("caption")), table])


def _inline(nodes: Iterable[Any]) -> str:
    return " ".join("".join(map(_piece, nodes)).split())


def _piece(node: Any) -> str:
    text: str = node.get_text()
    match node.name:
        case "code":
            return f"`{text}`"
        case "math":
            return text
        case "strong":
            return f"**{_inline(node)}**"
        case "em":
            return f"*{_inline(node)}*"
        case "a":
            return f"[{_inline(node)}](<{node['href']}>)"
        case "img":
            return f"![{_escaped(node['alt'])}]({node['src']})"
        case _:
            return _escaped(text)


def _escaped(text: str) -> str:
    """Escape text, so that none of it is read as Markdown, HTML or a formula."""
    return re.sub(r"[\\`*_\[\]|$]", r"\\\g<0>", str(escape(text)).replace("&#39;", "'"))
