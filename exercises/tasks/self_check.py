"""Tries a student's code on the public cases, inside their own notebook.

The notebook carries a copy of this module, after copies of `values` and `judge`.
"""

import contextlib
import importlib
import io
import warnings
from collections.abc import Callable
from typing import Any

from exercises.tasks.judge import Key, is_right, read
from exercises.tasks.values import as_arrays, plain, unpack


def check_items(items: list[dict[str, Any]], words: dict[str, str], names: dict[str, Any]) -> None:
    """Print a line for each item, and under a wrong one the first case that shows it."""
    for item in items:
        if missing := [name for name in item["defined"] if name not in names]:
            lines = [words["missing"].format(name=missing[0])]
        else:
            scope = {name: names[name] for name in item["students"] if name in names}
            scope |= {name: importlib.import_module(module) for name, module in item["libraries"]}
            exec(item["function"], scope)
            lines = _first_miss(scope["_call"], item, words, arrays=False)
            if lines and item["may_take_arrays"]:
                lines = _first_miss(scope["_call"], item, words, arrays=True) and lines
        print("\N{BALLOT X}" if lines else "\N{CHECK MARK}", item["title"])
        for line in "\n".join(lines).splitlines():
            print("   ", line)
    print(words["closing"])


def _first_miss(
    call: Callable[..., object], item: dict[str, Any], words: dict[str, str], *, arrays: bool
) -> list[str]:
    for case in item["cases"]:
        key, arguments = Key(*unpack(case["key"])), unpack(case["args"])
        try:
            with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                result = call(*map(as_arrays, arguments)) if arrays else call(*arguments)
            if is_right(key, read(key, plain(result))):
                continue
            outcome = f"{words['got']} {result!r}"
        except NotImplementedError:
            return [words["empty"]]
        except Exception as error:
            outcome = f"{type(error).__name__}: {error}"
        given = zip(item["names"], unpack(case["args"]), strict=True)
        values = [f"{k} ={chr(10) if chr(10) in repr(v) else ' '}{v!r}" for k, v in given]
        return [*values, f"{words['expected']} {case['expected']}", outcome]
    return []
