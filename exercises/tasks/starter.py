"""The `solution.py` that a student starts from."""

import textwrap
from collections.abc import Sequence

from exercises.parts import Code
from exercises.tasks.case import Case
from exercises.tasks.catalogue import TASKS, Task
from exercises.text import Language, Text

STUB = "raise NotImplementedError"

_HEADER = Text(
    "Write each function in place of its last line, and keep its name and parameters. "
    "You may add functions of your own, and import math, numpy and the standard library.",
    "Escreva cada função no lugar da última linha dela, mantendo o nome e os parâmetros. "
    "Você pode criar outras funções e importar math, numpy e a biblioteca padrão.",
)
_EXAMPLE = Text("Example:", "Exemplo:")
_FORBIDDEN = Text("Do not use: {names}.", "Não use: {names}.")


def starter(parts: Sequence[Code], lang: Language) -> str:
    """The whole file: a documented stub for each function."""
    header = textwrap.fill(_HEADER.to(lang), 88, initial_indent="# ", subsequent_indent="# ")
    stubs = {part.id: f"{heading(part)}\n{docstring(part, lang)}\n    {STUB}" for part in parts}
    return "\n\n\n".join([header, *stubs.values()]) + "\n"


def heading(part: Code) -> str:
    """The `def` line of a stub."""
    return f"def {part.id}({TASKS[part.task].parameters}):"


def docstring(part: Code, lang: Language) -> str:
    """What the function takes and returns, what it may not use, and an example."""
    task = TASKS[part.task]
    paragraphs = [textwrap.fill(f'"""{task.summary.to(lang)}', 84)]
    if part.forbid:
        paragraphs.append(_FORBIDDEN.format(names=", ".join(part.forbid)).to(lang))
    paragraphs.append(f'{_EXAMPLE.to(lang)} {example(task, part.id)}\n"""')
    return textwrap.indent("\n\n".join(paragraphs), "    ")


def example(task: Task, function: str) -> str:
    """A call of the function, and what it returns."""
    case = Case(task, task.example)
    return (
        f"{case.call(function)} -> {round(case.expected, 3) if task.numeric else case.expected!r}"
    )
