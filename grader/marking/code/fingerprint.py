"""Hashes an item's function with all that it uses, so that only a change to those is a new answer.

In doubt a statement counts as used: an attempt spent is a smaller harm than a fix ignored.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from exercises.parts import Code
from exercises.tasks.catalogue import call_of
from grader.files import digest
from grader.marking.code.follow_through import rests_on
from grader.marking.code.outline import Statement, outline, words
from grader.marking.marks import PartMark
from grader.sandbox.inside.stand_ins import PACKAGES
from grader.sandbox.program import Program, SourceFile, imported_paths

_REACHES_ANY_NAME = frozenset(
    {"eval", "exec", "getattr", "globals", "locals", "setattr", "vars"}
    | {"__builtins__", "__dict__", "__globals__", "__import__", "builtins", "importlib", "modules"}
)
_SETTING = re.compile(r"set(?!default$)[a-z_]+|options|errstate")
"""How the libraries below are given a setting for the whole process, as in `np.seterr`."""
_CALM_LIBRARIES = frozenset(
    {"collections", "copy", "dataclasses", "fractions", "functools", "itertools", "math", "numpy"}
    | {"operator", "pandas", "pprint", "random", "scipy", "sklearn", "statistics", "time", "typing"}
    | set(PACKAGES)
)
"""A call to any other library may change how every function runs, as one to `warnings` can."""


def fingerprints(parts: Sequence[Code], program: Program) -> list[str]:
    """A fingerprint for each part. A gain's is followed by those of the impurities under it."""
    uses = Uses([(file, outline(file)) for file in program.files])
    own = [(part, uses.fingerprint(uses.may_change(names_called(part)))) for part in parts]
    return [
        " ".join([fingerprint, *(under for other, under in own if rests_on(part, other))])
        for part, fingerprint in own
    ]


def same_function(new: str, old: str, old_marks: Sequence[PartMark]) -> bool:
    """Whether two fingerprints are of one answer.

    A gain that followed through uses the student's impurity, even if it never calls it.
    """
    if any(mark.verdict == "follow-through" for mark in old_marks):
        return new == old
    return new.split()[0] == old.split()[0]


def names_called(part: Code) -> set[str]:
    """The student's functions and classes that an item's call names."""
    call = call_of(part.spec)
    return {*call.defined, *call.others}


class Uses:
    """Follows names through the statements of some files, which are known by their positions.

    A name means the same in every file, since modules can lend each other any name.
    """

    def __init__(self, files: Sequence[tuple[SourceFile, Sequence[Statement]]]) -> None:
        self._modules = [file.module for file, _own in files]
        self._all = [each for _file, own in files for each in own]
        self._homes = [home for home, (_file, own) in enumerate(files) for _each in own]
        self._setting = self._by_name(each.sets for each in self._all)

    def used_by(self, name: str) -> tuple[set[str], dict[int, list[str]]]:
        """The names that a function reads, at any depth, and by file the code that sets them."""
        names, statements = self._follow({name}, set())
        return names, self._by_file(statements)

    def may_change(self, names: set[str]) -> set[int]:
        """The statements that could change what these functions return."""
        used, found = self._follow(set(names), self._felt_everywhere)
        variables = {
            name
            for name in used
            for k in self._setting.get(name, ())
            if self._all[k].acts or self._all[k].defines not in ("", name)
        }
        if variables or "random" in used:  # any statement that acts may change such a value
            touching = (k for k, s in enumerate(self._all) if s.acts or s.calls_on & variables)
            used, found = self._follow(used, found.union(touching))
        if used & _REACHES_ANY_NAME or not names <= self._setting.keys():
            return set(range(len(self._all)))
        return found

    def fingerprint(self, statements: set[int]) -> str:
        """A hash of these statements. A file's name counts only as far as they import it."""
        texts = self._by_file(statements)
        code = "\n".join(text for own in texts.values() for text in own)
        imported = words(" ".join(re.findall(r"(?m)^[ \t]*+(?:from|import|%run) .*", code)))
        named = {
            json.dumps([[step for step in self._modules[home].split("/") if step in imported], own])
            for home, own in texts.items()
        }
        return digest("".join(sorted(named)).encode())

    @cached_property
    def _felt_everywhere(self) -> set[int]:
        """The statements that may change any function, whatever names it reads."""
        calm = _CALM_LIBRARIES.union(*(module.split("/") for module in self._modules))
        waiting = [
            k
            for k, each in enumerate(self._all)
            if each.reads & _REACHES_ANY_NAME
            or any(map(_SETTING.fullmatch, each.reads))
            or any(path.split("/")[0] not in calm for path in imported_paths(each.text))
        ]
        reading, risky = self._by_name(each.reads for each in self._all), set()
        while waiting:
            if (k := waiting.pop()) not in risky:
                risky.add(k)
                waiting += [j for name in self._all[k].sets for j in reading.pop(name, ())]
        return {k for k, s in enumerate(self._all) if s.unclear or (s.acts and k in risky)}

    def _follow(self, names: set[str], statements: set[int]) -> tuple[set[str], set[int]]:
        """These names and statements, with all that they lead to."""
        found = set(statements)
        waiting = list(names := names.union(*(self._all[k].reads for k in found)))
        while waiting:
            for k in set(self._setting.get(waiting.pop(), ())) - found:
                found.add(k)
                waiting += self._all[k].reads - names
                names |= self._all[k].reads
        return names, found

    def _by_file(self, statements: set[int]) -> dict[int, list[str]]:
        texts = defaultdict(list)
        for k in sorted(statements):
            texts[self._homes[k]].append(self._all[k].text)
        return texts

    @staticmethod
    def _by_name(names: Iterable[set[str]]) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for k, own in enumerate(names):
            for name in own:
                positions[name].append(k)
        return positions
