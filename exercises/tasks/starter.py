"""The code that a student starts from: a documented stub for each function, class and method."""

import textwrap
from collections.abc import Sequence

from exercises.parts import Code
from exercises.tasks.calls import LIBRARY_NAMES, Definition
from exercises.tasks.statement import statement
from exercises.text import Language, Text

STUB = "raise NotImplementedError"

_HEADER = Text(
    "Write each function in place of its last line, and keep its name and parameters. "
    "You may add functions of your own, and import {libraries} and the standard library.",
    "Escreva cada função no lugar da última linha dela, mantendo o nome e os parâmetros. "
    "Você pode criar outras funções e importar {libraries} e a biblioteca padrão.",
)
_CALLED = Text("It is called as: {call}", "A chamada é: {call}")
_EXAMPLE = Text("Example:", "Exemplo:")
_FORBIDDEN = Text("Do not use: {names}.", "Não use: {names}.")


def starter(parts: Sequence[Code], lang: Language) -> str:
    header = _HEADER.format(libraries=", ".join(["math", *libraries(parts)])).to(lang)
    comment = textwrap.fill(header, 88, initial_indent="# ", subsequent_indent="# ")
    return "\n\n\n".join([comment, *stubs(parts, lang).values()]) + "\n"


def libraries(parts: Sequence[Code]) -> list[str]:
    """The libraries that a student may import for these parts, beside the standard library."""
    return list(dict.fromkeys(name for part in parts for name in statement(part).libraries))


def imports(parts: Sequence[Code]) -> str:
    """The import lines for `math` and, where the parts allow them, numpy and pandas."""
    short = {library: name for name, library in LIBRARY_NAMES.items()}
    lines = (f"import {name} as {short[name]}" for name in libraries(parts) if name in short)
    return "\n".join(["import math", "", *lines])


def stubs(parts: Sequence[Code], lang: Language, *, brief: bool = False) -> dict[str, str]:
    """Each function or class by its name. Items that share a class share its stub.

    A `brief` docstring is for a stub that stands right below its statement.
    """
    members: dict[str, dict[str, tuple[Definition, str]]] = {}
    for part in parts:
        *earlier, last = statement(part).call.definitions
        for each in earlier:
            members.setdefault(each.owner or each.name, {}).setdefault(each.name, (each, ""))
        own = members.setdefault(last.owner or last.name, {})
        if not own.get(last.name, ("", ""))[1]:
            own[last.name] = last, _docstring(part, lang, brief)
    return {name: _stub(name, list(own.values())) for name, own in members.items()}


def _stub(name: str, members: Sequence[tuple[Definition, str]]) -> str:
    texts = []
    for each, docstring in sorted(members, key=lambda member: member[0].name != "__init__"):
        ending = f"{STUB}  # return self" if each.chained else STUB
        body = textwrap.indent("\n".join(filter(None, [docstring, ending])), "    ")
        decorator = "@staticmethod\n" if each.static else ""
        texts.append(f"{decorator}{each.heading}\n{body}")
    if not members[0][0].owner:
        return texts[0]
    return f"class {name}:\n" + textwrap.indent("\n\n".join(texts), "    ")


def _docstring(part: Code, lang: Language, brief: bool) -> str:
    """What the function takes and returns, what it may not use, and an example."""
    pieces = statement(part)
    paragraphs = [textwrap.fill(each, 84) for each in pieces.summary.to(lang).split("\n\n")]
    if not brief:
        names = (f"{name}: {text.to(lang)}." for name, text in pieces.names)
        paragraphs.append("\n".join(textwrap.fill(x, 84, subsequent_indent="    ") for x in names))
        if len(pieces.call.definitions) > 1 or not pieces.call.direct:
            paragraphs.append(_CALLED.format(call=part.label).to(lang))
        if part.forbid:
            paragraphs.append(_FORBIDDEN.format(names=", ".join(part.forbid)).to(lang))
        between = " " if len(pieces.example_lines) == 1 else "\n    "
        paragraphs.append(between.join([_EXAMPLE.to(lang), *pieces.example_lines]))
    text = "\n\n".join(filter(None, paragraphs)).replace("\\", "\\\\").replace('"""', '\\"""')
    return f'"""{text}\n"""'
