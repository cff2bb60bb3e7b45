"""Writes a model solution in the signature of a call.

The catalogue has a function body for each task. A generated preamble turns the call's arguments
into the lists that the body reads. If no preamble can, the call passes too little to be answered.
"""

import re
import textwrap
from collections.abc import Collection, Sequence
from string import Template

from exercises.tasks.calls import Call, Definition
from exercises.tasks.task import Task

_FORMULAS = {
    "entropy": {
        "of_counts": "-sum(c / total * math.log2(c / total) for c in counts if c > 0)",
        "of_shares": "-sum(p * math.log2(p) for p in shares)",
    },
    "gini": {
        "of_counts": "1 - sum((c / total) ** 2 for c in counts)",
        "of_shares": "1 - sum(p**2 for p in shares)",
    },
    "error": {
        "of_counts": "1 - max(counts) / total if total else 0",
        "of_shares": "1 - max(shares)",
    },
}

# For each name: pairs of the names needed and an expression. The first that applies is used.
_FROM_THE_TABLE = {
    "labels": [("y", "list(y)"), ("series", "list(series)"), ("df", "list(df.iloc[:, -1])")],
    "rows": [
        ("df", 'df.iloc[:, :-1].to_dict("records")'),
        ("X", "[dict(enumerate(row)) for row in X.tolist()]"),
    ],
    "values": [
        ("df attribute", "list(df[attribute])"),
        ("df feature", "list(df.iloc[:, feature])"),
        ("X feature", "list(X[:, feature])"),
        ("X attributes attribute", "list(X[:, attributes.index(attribute)])"),
        ("rows attribute", "[row[attribute] for row in rows]"),
        ("rows feature", "[list(row.values())[feature] for row in rows]"),
    ],
}
_FROM_THE_NODE = {
    "groups": [
        (
            "values labels threshold",
            "[[c for x, c in zip(values, labels) if (x > threshold) == above] for above in (0, 1)]",
        ),
        ("values labels", "[[c for x, c in zip(values, labels) if x == v] for v in set(values)]"),
    ],
    "children": [
        ("filhos", "filhos"),
        ("groups", "[[group.count(c) for c in set(sum(groups, []))] for group in groups]"),
    ],
    "parent": [("children", "[sum(counts) for counts in zip(*children)]")],
    "counts": [
        ("probabilities", "probabilities"),
        ("p", "[p, 1 - p]"),
        ("pos neg", "[pos, neg]"),
        ("labels", "[labels.count(label) for label in set(labels)]"),
    ],
    "rows_new": [
        ("df_new", 'df_new.to_dict("records")'),
        ("X_new", "[dict(enumerate(row)) for row in X_new.tolist()]"),
    ],
}
_WAYS = _FROM_THE_TABLE | _FROM_THE_NODE
_MISSING = {
    "impurity": "the node: `counts`, `labels`, `y`, `series` or `df`",
    "gain": "the split: `children` or `groups`, or the labels with a column such as `values`",
    "threshold": "the labels, and a column: `values`, or a table with `attribute` or `feature`",
    "labels": "a table, its labels, and the examples to predict, such as `X_new`",
}


def model_solution(task: Task, call: Call, name: str, template: str) -> str:
    """A whole file. Raises `ValueError` if the call passes too little to work the answer out.

    If the call does not pass its inputs straight to the student's code, the solution is instead
    a function called `name` that takes those inputs.
    """
    body = Template(template).substitute(_FORMULAS.get(task.criterion, {}))
    reads = _reads(body)
    if _preamble(task, reads, task.names) is None:
        wanted = _MISSING.get(task.returns, "a table (`rows`, `X` or `df`) and its labels")
        hint = ". `rows` and `X` hold no labels" if task.uses("rows", "X") else ""
        raise ValueError(f"it does not pass enough to work the answer out. It needs {wanted}{hint}")
    definitions: Sequence[Definition] = call.definitions
    passed = {given for each in definitions for _, given in each.parameters if given}
    is_whole = passed >= {"indices", "threshold"} & set(task.names)
    if not (call.direct and len(call.defined) == 1 and is_whole and _can_share(definitions)):
        passed = set()
    if (preamble := _preamble(task, reads, passed)) is None:
        definitions = [Definition(name, tuple((each, each) for each in task.names))]
        preamble = _preamble(task, reads, task.names) or []
    imports = "import math\n\n\n" if "math." in body else ""
    return imports + _define(definitions, preamble, body)


def _reads(body: str) -> list[str]:
    """The first line of a body in the catalogue is a comment that lists what it reads."""
    return re.findall(r"\w+", body.partition("\n")[0])


def _can_share(definitions: Sequence[Definition]) -> bool:
    """Whether the last definition can see what the others were given, as methods can."""
    return len(definitions) == 1 or all(each.owner and not each.static for each in definitions)


def _preamble(task: Task, reads: Sequence[str], given: Collection[str]) -> list[str] | None:
    """Lines that define each name that the body reads, or None if one cannot be derived."""
    lines: dict[str, list[str]] = {}

    def derive(name: str) -> bool:
        if name in lines:
            return True
        if name in given or (name == "max_depth"):
            found = [] if name in given else [f"max_depth = {task.max_depth}"]
        elif (way := _way(task, name, given)) is not None:
            found = [f"{name} = {way[1]}"] if all(map(derive, way[0].split())) else []
        else:
            return False
        if "indices" in given and name in _FROM_THE_TABLE:
            found.append(f"{name} = [{name}[i] for i in indices]")
        lines[name] = found
        return True

    return [line for own in lines.values() for line in own] if all(map(derive, reads)) else None


def _way(task: Task, name: str, given: Collection[str]) -> tuple[str, str] | None:
    ways = _WAYS.get(name, [])
    if name == "children" and task.is_regression:
        ways = [("groups", "groups")]
    elif name == "groups" and task.features == "numeric":
        ways = ways[:1]

    def is_at_hand(need: str) -> bool:
        return need in given or (name in _FROM_THE_NODE and _way(task, need, given) is not None)

    return next((way for way in ways if all(map(is_at_hand, way[0].split()))), None)


def _define(definitions: Sequence[Definition], preamble: Sequence[str], body: str) -> str:
    *earlier, last = definitions
    code = "\n".join([*preamble, body])
    own = {given: name for name, given in last.parameters if given}
    kept = {
        given: name
        for each in earlier
        for name, given in each.parameters
        if given and given not in own and re.search(rf"\b{given}\b", code)
    }
    names = [f"{given} = self.{given}" for given in kept]
    if renamed := {given: name for given, name in own.items() if given != name}:
        names.insert(0, f"{', '.join(renamed)} = {', '.join(renamed.values())}")
    start = textwrap.indent("".join(f"{line}\n" for line in (*names, *preamble)), "    ")
    gap = "\n" if start and body.partition("\n")[2].lstrip().startswith("def ") else ""
    methods = [_remembering(each, kept) for each in earlier]
    methods.append(f"{last.heading}\n{start}{gap}" + body.partition("\n")[2])
    if not last.owner:
        return methods[0]
    if last.static:
        methods[-1] = f"@staticmethod\n{methods[-1]}"
    return f"class {last.owner}:\n" + textwrap.indent("\n".join(methods), "    ")


def _remembering(method: Definition, kept: Collection[str]) -> str:
    """The source of a method that only stores its arguments, for the last method to use."""
    lines = [f"self.{given} = {name}" for name, given in method.parameters if given in kept]
    if method.name != "__init__":
        lines.append("return self")
    return f"{method.heading}\n" + "".join(f"    {line}\n" for line in lines or ["pass"])
