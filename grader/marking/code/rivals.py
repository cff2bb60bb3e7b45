"""Finds two files that answer one item differently, such as an old copy beside a fixed one.

We cannot know which the student meant, so neither is marked. A module that another file imports
is no rival of that file.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from exercises.parts import Code
from exercises.text import Text
from grader.marking.code.fingerprint import Uses, names_called
from grader.marking.code.outline import Statement, outline
from grader.sandbox.inside.statement_kinds import is_stub
from grader.sandbox.program import Program
from grader.translation import translator

_ = translator("marking")


def rival_faults(parts: Sequence[Code], program: Program) -> list[Text | None]:
    """For each part, why we cannot tell which code answers it, or None if we can."""
    if len(program.files) < 2:
        return [None] * len(parts)
    files = _Files(program)
    faults = {
        name: next(files.rivalries(name), None) for part in parts for name in names_called(part)
    }
    contested = {name: fault for name, fault in faults.items() if fault}
    return [
        next((contested[name] for name in sorted(files.needs(part) & contested.keys())), None)
        for part in parts
    ]


def _reached(file: int, imports: Sequence[set[int]]) -> frozenset[int]:
    """A file and those that it imports, directly or not."""
    found = frozenset([file])
    while (more := found.union(*(imports[k] for k in found))) != found:
        found = more
    return found


def _alias(statement: Statement) -> str:
    """The name that a statement gives to a function, as `gini = lambda …` and `gini = mine` do."""
    found = re.match(
        r"(\w+) *= *(?:lambda\b|[\w.]*partial\(|(?!None)[^\W\d][\w.]*$)", statement.text
    )
    return found[1] if found else ""


class _Files:
    """A program's files, which are known by their positions."""

    def __init__(self, program: Program) -> None:
        self._files, self._is_module = program.files, program.is_module
        outlines = [(file, outline(file)) for file in program.files]
        self._uses = Uses(outlines)
        self._defined = [
            {
                name
                for each in own
                if (name := each.defines or _alias(each)) and not is_stub(each.text)
            }
            for _file, own in outlines
        ]
        self._reach = [_reached(k, program.imports) for k in range(len(program.files))]

    def rivalries(self, name: str) -> Iterator[Text]:
        """A fault for each pair of files that would give this function different code."""
        mains, (_names, code) = self._mains(name), self._uses.used_by(name)
        texts = [tuple(code.get(k, ())) for k in range(len(self._files))]
        numbers = [texts.index(text) for text in texts]  # equal for files with the same code
        versions = {k: {numbers[j] for j in self._reach[k] if texts[j]} for k in mains}
        for first, second in combinations(mains, 2):
            if versions[first] != versions[second]:
                yield self._fault(first, second, name)
        for module in sorted({k for main in mains for k in self._reach[main] - {main}}):
            for copy in self._copies(module):
                if texts[module] and numbers[module] != numbers[copy]:
                    yield self._fault(module, copy, name)

    def needs(self, part: Code) -> set[str]:
        """The names that a part calls, and those that its code leaves to files it never imports."""
        names = names_called(part)
        for name in names_called(part):
            used, _code = self._uses.used_by(name)
            for main in self._mains(name):
                names |= used.difference(*(self._defined[k] for k in self._reach[main]))
        return names

    def _mains(self, name: str) -> list[int]:
        """The files that define a function, except any that another of them imports."""
        own = [k for k, defined in enumerate(self._defined) if name in defined]
        reach = self._reach
        return [k for k in own if not any(k in reach[j] and j not in reach[k] for j in own)]

    def _copies(self, module: int) -> Iterator[int]:
        """The files with a module's name, and those with its functions that nothing imports."""
        for k, file in enumerate(self._files):
            same_functions = self._defined[k] == self._defined[module] != set()
            is_spare = same_functions and not (self._is_module(k) or module in self._reach[k])
            if is_spare or file.module_name == self._files[module].module_name:
                yield k

    def _fault(self, first: int, second: int, name: str) -> Text:
        return _(
            "{first} and {second} hold different code for {name}, so neither was marked. "
            "Keep one of them.",
            first=self._files[first].name,
            second=self._files[second].name,
            name=name,
        )
