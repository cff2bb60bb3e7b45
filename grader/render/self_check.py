"""The source of a self-check: code that needs no treegrade, and knows the public cases alone."""

import ast
import inspect
import json
from collections.abc import Mapping
from functools import cache
from typing import Any

from exercises.tasks import judge, self_check, values
from exercises.tasks.calls import LIBRARY_NAMES
from exercises.tasks.catalogue import call_of
from exercises.tasks.display import literal
from exercises.text import Language
from grader.marking.code.marker import CodeItem
from grader.sandbox.notebooks import SELF_CHECK_END, SELF_CHECK_START
from grader.translation import translator

_ = translator("code")


def self_check_source(items: Mapping[str, CodeItem], lang: Language) -> str:
    """Python that checks these items when it runs in a notebook, or as a script."""
    words = {
        "missing": _("{name} is not defined. Run the cell that defines it.", name="{name}"),
        "empty": _("It is not written yet."),
        "expected": _("Expected:"),
        "got": _("Got:"),
        "closing": _("These are the public cases. Your marks come from other, hidden ones."),
    }
    data = [
        [_item(id, asked) for id, asked in items.items()],
        {k: v.to(lang) for k, v in words.items()},
    ]
    stored = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    body = f"{_modules()}\nimport json\ncheck_items(*json.loads({stored!r}), names)"
    advice = _("Run this to check your code on the public cases. Do not edit it.")
    return "\n".join(
        [
            SELF_CHECK_START,
            f"# {advice.to(lang)}",
            "def _self_check(names):",
            *(f"    {line}" for line in body.split("\n") if line),
            'if __name__ == "__main__":',
            "    _self_check(globals())",
            SELF_CHECK_END,
        ]
    )


def _item(id: str, asked: CodeItem) -> dict[str, Any]:
    task, call = asked.part.spec, call_of(asked.part.spec)
    cases = [
        {
            "args": case.args,
            "key": values.pack(list(case.key)),
            "expected": f"{case.expected:z.3f}" if task.is_score else literal(case.expected),
        }
        for case in asked.pools.public
    ]
    return {
        "title": f"{id}  {asked.part.label.en}",
        "names": task.names,
        "defined": call.defined,
        "students": [*call.defined, *call.others],
        "libraries": [pair for pair in LIBRARY_NAMES.items() if pair[1] in call.modules],
        "function": call.function,
        "may_take_arrays": task.returns != "value",
        "cases": cases,
    }


@cache
def _modules() -> str:
    """The source of the three modules, joined. They must not define the same name twice."""
    sources = map(inspect.getsource, (values, judge, self_check))
    return ast.unparse(_StripDocstringsAndOwnImports().visit(ast.parse("\n".join(sources))))


class _StripDocstringsAndOwnImports(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST | None:
        return None if (node.module or "").startswith("exercises") else node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        self.generic_visit(node)
        node.body = node.body or [ast.Pass()]
        return node
