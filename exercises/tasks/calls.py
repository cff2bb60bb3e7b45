"""Parses an item's `call`: which test inputs it uses, and what a student must define for it."""

import ast
import builtins
import textwrap
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

LIBRARY_NAMES = {"np": "numpy", "pd": "pandas"}
MAX_LENGTH = 2_000


@dataclass(frozen=True)
class Definition:
    """A function or a method that the student writes."""

    name: str
    parameters: tuple[tuple[str, str | None], ...]
    """Each parameter, with the name of the test input passed straight to it, or else None."""
    owner: str = ""  # the class, if this is a method
    static: bool = False
    chained: bool = False
    """Whether another method is called on what it returns."""

    @property
    def heading(self) -> str:
        own = ["self"] if self.owner and not self.static else []
        return f"def {self.name}({', '.join([*own, *(name for name, _ in self.parameters)])}):"


@dataclass(frozen=True)
class Call:
    """A parsed call. Its inputs are the names that a test case supplies, such as `X` and `y`."""

    names: tuple[str, ...]
    """The inputs that the call uses, in the order of their first use."""
    definitions: tuple[Definition, ...]
    """In the order in which they run. The last one gives the answer."""
    others: tuple[str, ...]
    """Names that the call reads but that are not inputs, builtins or definitions that it calls."""
    modules: tuple[str, ...]
    """The packages that it imports, or reads as `np` and `pd`."""
    direct: bool
    """Whether the call's value is just what the last definition returns."""
    function: str
    """The source of a function `_call` that runs the call. Its parameters are `names`."""

    @property
    def defined(self) -> tuple[str, ...]:
        """The student's functions and classes that it calls."""
        return tuple(dict.fromkeys(each.owner or each.name for each in self.definitions))

    @property
    def main(self) -> str:
        """The function or the class that gives the answer."""
        return self.definitions[-1].owner or self.definitions[-1].name

    @cached_property
    def adapter(self) -> str:
        """`function`, or "" if that would only pass its inputs, in order, to `main`."""
        only_passes = f" return {self.main}({', '.join(self.names)})"
        return "" if self.function.partition("\n")[2] == only_passes else self.function


@lru_cache(maxsize=256)
def read_call(text: str, offered: tuple[str, ...]) -> Call:
    """Parse a call that may use the `offered` inputs. Raises `ValueError` if it is not valid."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"a call may have up to {MAX_LENGTH} characters")
    try:
        *first, last = ast.parse(textwrap.dedent(text).strip()).body or [ast.Pass()]
        if not isinstance(last, ast.Expr):
            raise ValueError("end it with an expression, whose value is the answer")
        reader = _CallReader(offered)
        for statement in (*first, last):
            reader.visit(statement)
        names = tuple(name for name in reader.free if name in offered)
        body = ast.unparse(ast.Module([*first, ast.Return(last.value)], []))
        function = f"def _call({', '.join(names)}):\n{textwrap.indent(body, ' ')}"
        compile(function, "call", "exec")
    except SyntaxError as error:
        raise ValueError(f"it is not Python ({error.msg})") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    definitions = tuple(reader.definitions.values())
    called = {each.owner or each.name for each in definitions}
    others = tuple(name for name in reader.free if reader.is_students(name) and name not in called)
    libraries = [LIBRARY_NAMES[name] for name in reader.free if name in LIBRARY_NAMES]
    modules = tuple(dict.fromkeys([*libraries, *reader.modules]))
    return Call(names, definitions, others, modules, reader.last is last.value, function)


@dataclass
class _CallReader(ast.NodeVisitor):
    """Walks a call in the order in which it runs."""

    offered: Collection[str]
    free: dict[str, None] = field(default_factory=dict)
    """The names that are read before the call itself has given them a value."""
    bound: set[str] = field(default_factory=set)
    modules: list[str] = field(default_factory=list)
    definitions: dict[tuple[str, str], Definition] = field(default_factory=dict)
    made_by: dict[str | ast.expr, Definition] = field(default_factory=dict)
    """For a variable or an expression, the student's definition that gave it its value."""
    aliases: dict[str, str | None] = field(default_factory=dict)
    """For a variable, the input that it is another name for."""
    last: ast.Call | None = None

    def is_students(self, name: str) -> bool:
        return not (name in self.offered or name in LIBRARY_NAMES or hasattr(builtins, name))

    def visit_Name(self, node: ast.Name) -> None:
        if not isinstance(node.ctx, ast.Load):
            self.bound.add(node.id)
            self.aliases[node.id] = None
        elif node.id not in self.bound:
            self.free[node.id] = None

    def visit_Assign(self, node: ast.Assign) -> None:
        if isinstance(node.value, ast.Lambda):  # it may call itself
            self.bound |= {target.id for target in node.targets if isinstance(target, ast.Name)}
        self.visit(node.value)
        for target in node.targets:
            pairs = [(target, node.value)]
            if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
                pairs = list(zip(target.elts, node.value.elts, strict=False))
            found = [(name, self._case_name(value), self._maker(value)) for name, value in pairs]
            self.visit(target)
            for name, alias, maker in found:
                if isinstance(name, ast.Name):
                    self.aliases[name.id] = alias
                    self.made_by |= {name.id: maker} if maker else {}

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        if isinstance(node.target, ast.Name):
            self.visit(ast.Name(node.target.id, ast.Load()))
        self.generic_visit(node)

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            module = node.module or "" if isinstance(node, ast.ImportFrom) else alias.name
            self.modules.append(module.partition(".")[0])
            self.bound.add(alias.asname or alias.name.partition(".")[0])

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        self.visit_Import(node)

    def visit_arg(self, node: ast.arg) -> None:
        self.visit(ast.Name(node.arg, ast.Store()))

    def generic_visit(self, node: ast.AST) -> None:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            self.bound.add(node.name)
        generators: list[ast.comprehension] = getattr(node, "generators", [])
        outer = set(self.bound), dict(self.aliases)
        for generator in generators:
            self.visit(generator.iter)
            self.visit(generator.target)
        super().generic_visit(node)
        if generators or isinstance(node, ast.Lambda | ast.FunctionDef):
            self.bound, self.aliases = outer

    def visit_Call(self, node: ast.Call) -> None:
        self.generic_visit(node)
        parameters = self._parameters(node)
        match node.func:
            case ast.Name(name) if name not in self.bound and self.is_students(name):
                self._define(node, Definition(name, parameters))
            case ast.Attribute(ast.Name(owner), name) if (
                owner not in self.bound and self.is_students(owner)
            ):
                self._define(node, Definition(name, parameters, owner, static=True))
            case ast.Attribute(receiver, name) if maker := self._maker(receiver):
                # `f(df).tolist()` is no method of the student's, but `Tree().fit(X, y)` is one.
                is_instance = maker.name[0].isupper() or maker.name == "__init__"
                if is_instance or any(given for _, given in parameters):
                    self._define(node, Definition(name, parameters, self._owner(maker)))

    def _owner(self, maker: Definition) -> str:
        """The class of what `maker` returns. A `maker` recorded as a function becomes a class."""
        if maker.owner:
            self.definitions[maker.owner, maker.name] = replace(maker, chained=True)
        elif self.definitions.pop(("", maker.name), None) and maker.parameters:
            constructor = Definition("__init__", maker.parameters, maker.name)
            self.definitions[maker.name, "__init__"] = constructor
        return maker.owner or maker.name

    def _define(self, node: ast.Call, definition: Definition) -> None:
        self.definitions.pop((definition.owner, definition.name), None)
        self.definitions[definition.owner, definition.name] = self.made_by[node] = definition
        self.last = node

    def _maker(self, node: ast.expr) -> Definition | None:
        return self.made_by.get(node.id if isinstance(node, ast.Name) else node)

    def _case_name(self, node: ast.expr) -> str | None:
        if not isinstance(node, ast.Name):
            return None
        return self.aliases.get(node.id, node.id if node.id in self.offered else None)

    def _parameters(self, node: ast.Call) -> tuple[tuple[str, str | None], ...]:
        keywords = {word.arg or "**options": self._case_name(word.value) for word in node.keywords}
        found: dict[str, str | None] = {}
        for place, argument in enumerate(node.args, start=1):
            inner = (each.id for each in ast.walk(argument) if isinstance(each, ast.Name))
            name = next((name for name in inner if self._may_name(name, argument)), "argument")
            if name in found or name in keywords:
                name = f"{name}{place}"
            if isinstance(argument, ast.Starred):
                return (*found.items(), (f"*{name}", None), *keywords.items())
            found[name] = self._case_name(argument)
        return (*found.items(), *keywords.items())

    def _may_name(self, name: str, argument: ast.expr) -> bool:
        return isinstance(argument, ast.Name) or name in self.offered or name in self.bound
