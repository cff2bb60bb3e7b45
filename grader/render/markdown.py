"""An instructor's Markdown as HTML, with formulas and images. Raw HTML stays text.

An image comes out with no address. `images.with_images` gives it one that suits the medium.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring

from markupsafe import Markup, escape

from exercises.parts import Choice, Order, Part, Written
from exercises.prose import FORMULA
from grader.render.formulas import Typesetter, formula, mathml

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

MAX_FORMULA = 2_000  # characters

# What Markdown would take for markup, and a teacher of this subject means literally.
_LITERAL = re.compile(
    r"(?<=[^\W_]|\))\*+(?=[^\W_]|\()"  # 2*p*(1-p)
    r"|__(?:init|main|name|len|call|str|repr|eq)__"
    r"|_{3,}"  # a blank to fill in
    r"|\[(?!(?:[^][]|\[[^][]*\]){0,500}\]\((?:https?://|mailto:))"  # rows[i](x), which is no link
)
# In TOML's double quotes, the \f of \frac and the \t of \times become control characters.
_SWALLOWED = re.compile(r"[\b\f]|[\t\r][a-z]")
_ARITY = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "msubsup": 3, "mover": 2, "munder": 2}
_NOT_MATHS = re.compile(r"\\(?:href|style|class|includegraphics)\b")


def markdown(source: str, typeset: Typesetter = mathml, *, inline: bool = False) -> Markup:
    """Paragraphs, lists and tables or, if `inline`, words to stand within a line."""
    parser = _parser()
    html = (parser.renderInline if inline else parser.render)(source, {"typeset": typeset})
    return Markup(html.strip())


def led_by(lead: str, html: Markup) -> Markup:
    """Rendered Markdown with a few words in bold before it, in its first paragraph if it can."""
    if html.startswith("<p>"):
        return Markup("<p><b>{}</b> {}").format(lead, html[len("<p>") :])
    return Markup("<p><b>{}</b></p>{}").format(lead, html)


def part_words(source: str, part: Part, typeset: Typesetter = mathml) -> Markup:
    """A part's option, reason or model answer, which is Markdown only if the part says so."""
    return markdown(source, typeset, inline=True) if is_markdown(part) else escape(source)


def is_markdown(part: Part) -> bool:
    return isinstance(part, Choice | Order | Written) and part.markdown


def headline(source: str, typeset: Typesetter = mathml) -> Markup:
    """A question: in bold if it is one paragraph with no bold of its own, else as it is."""
    html = markdown(source, typeset)
    alone = re.fullmatch(r"<p>((?:(?!<p>|<strong>|<img).)*)</p>", html, re.DOTALL)
    return Markup(f"<p><b>{alone[1]}</b></p>") if alone else html


def image_names(source: str) -> list[str]:
    """The files that a text shows, as it names them."""
    return [_name(image) for image in _tokens(source, "image")] if "![" in source else []


def formula_faults(source: str) -> Iterator[str]:
    """What is wrong with each formula that would be shown as it was typed, and the fix."""
    for token in _tokens(source, "formula") if FORMULA.search(source) else ():
        if fault := _fault(token.content):
            yield f"the formula {token.markup[:60]!r} {fault}"


@lru_cache(maxsize=2_000)
def _fault(latex: str) -> str | None:
    if _SWALLOWED.search(latex):
        return "lost a backslash. Put the text in single quotes, in which TOML keeps backslashes."
    if len(latex) > MAX_FORMULA:
        return f"is over {MAX_FORMULA:,} characters long. Split it."
    if command := _NOT_MATHS.search(latex):
        return f"uses {command[0]}, which is not mathematics. Remove it."
    bare = re.sub(r"\\.", "", latex)
    if bare.count("{") != bare.count("}"):
        return "has a brace with no partner. Add or remove one."
    try:
        markup = formula(mathml, escape(latex), False)
        is_whole = all(len(tag) == _ARITY.get(tag.tag, len(tag)) for tag in _elements(markup))
    except Exception:  # The converter has no common base for its errors.
        is_whole = False
    if not is_whole:
        return r"is not valid LaTeX. Correct it, or write \$ for a dollar sign."
    if unknown := re.search(r"<mi>(\\[A-Za-z]+)</mi>", markup):
        return f"has the unknown command {unknown[1]}. Check its spelling."
    return None


def _elements(markup: str) -> Iterator[Element]:
    return fromstring(re.sub(r' xmlns="[^"]*"', "", markup)).iter()


def _tokens(source: str, type: str) -> list["Token"]:
    inline = (child for block in _parser().parse(source) for child in block.children or ())
    return [token for token in inline if token.type == type]


def _name(image: "Token") -> str:
    return unquote(str(image.attrs["src"]))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import, and many commands show no prose

    parser = MarkdownIt("commonmark", {"html": False, "xhtmlOut": False}).enable("table")
    # Plain text meets these by accident: indented lines, dashes, &lt;, <a:b> and "[1]: …".
    parser.disable(["code", "lheading", "hr", "entity", "autolink", "reference"])
    parser.inline.ruler.before("escape", "formula", _read_formula)
    parser.inline.ruler.before("emphasis", "literal", _read_literal)
    parser.core.ruler.push("fit_the_page", _fit_the_page)
    parser.add_render_rule("formula", _write_formula)
    parser.add_render_rule("image", _write_image)
    parser.add_render_rule("table_open", lambda *_: _TABLE)
    parser.add_render_rule("table_close", lambda *_: "</table></div>\n")
    return parser


_TABLE = '<div class="scroll" tabindex="0"><table class="data">\n'


def _read_formula(state: "StateInline", silent: bool) -> bool:
    if not (match := FORMULA.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token, group = state.push("formula", "", 0), str(match.lastgroup)
        token.content, token.markup, token.info = match[group], match[0], group
    state.pos = match.end()
    return True


def _read_literal(state: "StateInline", silent: bool) -> bool:
    if not (match := _LITERAL.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += match[0]
    state.pos = match.end()
    return True


def _fit_the_page(state: Any) -> None:
    """Put headings below the page's own, and align cells by class: the site allows no `style`."""
    for token in state.tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h3" if token.tag in ("h1", "h2", "h3") else "h4"
        if token.attrs.pop("style", None) == "text-align:right":
            token.attrs["class"] = "count"


def _write_formula(_self: Any, tokens: Sequence["Token"], at: int, _options: Any, env: Any) -> str:
    token = tokens[at]
    if _fault(token.content):
        return str(escape(token.markup))
    display = token.info.startswith("display")
    return str(formula(env["typeset"], escape(token.content), display))


def _write_image(_self: Any, tokens: Sequence["Token"], at: int, _options: Any, _env: Any) -> str:
    image = tokens[at]
    return f'<img data-file="{escape(_name(image))}" alt="{escape(image.content)}">'
