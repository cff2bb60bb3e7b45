"""What a top-level statement is for, and so how much it matters to the functions beside it."""

import ast
from enum import IntEnum


class Rank(IntEnum):
    """When loading runs out of time, the highest rank is given up first."""

    DEFINITION = 0  # an import, a plain `def` or a literal constant
    ASSIGNMENT = 1  # anything else that gives a name a value
    ACTION = 2


def rank_of(node: ast.stmt) -> Rank:
    """The rank of a statement."""
    if is_plain_def(node) or isinstance(node, ast.Import | ast.ImportFrom):
        return Rank.DEFINITION
    if isinstance(node, ast.Assign | ast.AnnAssign):
        literal = isinstance(node.value, ast.Constant | ast.Lambda)
        return Rank.DEFINITION if literal else Rank.ASSIGNMENT
    return Rank.ASSIGNMENT if isinstance(node, ast.FunctionDef | ast.ClassDef) else Rank.ACTION


def is_plain_def(node: ast.stmt) -> bool:
    """Whether this defines a function without running any of the student's code."""
    if not isinstance(node, ast.FunctionDef) or node.decorator_list or node.args.kw_defaults:
        return False
    return all(isinstance(default, ast.Constant) for default in node.args.defaults)


def is_stub(node: ast.stmt) -> bool:
    """Whether this defines a function whose body is still to be written."""
    return isinstance(node, ast.FunctionDef) and all(map(_does_nothing, node.body))


def names_of(node: ast.stmt) -> list[str]:
    """The names that a definition or an assignment gives."""
    if isinstance(node, ast.Assign):
        return [target.id for target in node.targets if isinstance(target, ast.Name)]
    return [node.name] if isinstance(node, ast.FunctionDef) else []


def _does_nothing(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None | ast.Constant(None)):
            return True
        case ast.Raise(ast.Name(name) | ast.Call(ast.Name(name))):
            return name == "NotImplementedError"
    return False
