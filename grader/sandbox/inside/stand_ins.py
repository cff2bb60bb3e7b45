"""Stand-ins for the libraries that only show things: plots, progress bars and drawings of trees.

The sandbox has none of these libraries, but a function that uses one must not fail for that.
"""

import dis
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib.machinery import ModuleSpec
from traceback import walk_stack
from types import ModuleType
from typing import Any, Self

from grader.sandbox.inside.errors import is_students

PACKAGES = (
    *("IPython", "graphviz", "matplotlib", "mpl_toolkits", "plotly"),
    *("pydot", "pydotplus", "pylab", "seaborn", "tqdm"),
)


class Ignored:
    """Takes any call, attribute, index or `with`, and does nothing."""

    def __call__(self, *arguments: object, **options: object) -> Self:
        return self

    def __getattr__(self, name: str) -> Self:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __iter__(self) -> Iterator[Any]:
        """Yield as many items as the caller unpacks, as in `fig, (a, b) = plt.subplots(1, 2)`."""
        frame = sys._getframe(1)
        operation, count = frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 2]
        return iter([self] * count if dis.opname[operation] == "UNPACK_SEQUENCE" else [])

    def __exit__(self, *_: object) -> None:
        return None

    __enter__ = __getitem__ = __setitem__ = __add__ = __sub__ = __mul__ = __truediv__ = __call__


class Progress(Ignored):
    """A stand-in for tqdm, which iterates over its argument and shows nothing."""

    def __init__(self, iterable: Iterable[Any] = (), *arguments: object, **options: object) -> None:
        self._iterable = iterable

    def __iter__(self) -> Iterator[Any]:
        return iter(self._iterable)

    write = staticmethod(print)

    @staticmethod
    def pandas(**options: object) -> None:
        """Add `progress_apply` to pandas, as `tqdm.pandas()` does."""
        pandas = sys.modules["pandas"]
        for kind in (pandas.DataFrame, pandas.Series):
            kind.progress_apply = kind.apply


class _Package(ModuleType):
    def __getattr__(self, name: str) -> object:
        if name in ("tqdm", "tqdm_notebook"):
            return Progress
        if name in ("trange", "tnrange"):
            return lambda *bounds, **options: Progress(range(*bounds))
        return print if name == "display" else getattr(Ignored(), name)


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Give a stand-in only to the student's own imports. A library's import of it fails."""
        if name.partition(".")[0] not in PACKAGES:
            return None
        callers = (frame for frame, _line in walk_stack(sys._getframe(1)))
        importer = next(f for f in callers if "importlib" not in f.f_code.co_filename)
        if not is_students(importer):
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Package(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ == "pylab":  # `from pylab import *` also brings numpy's names
            numpy = vars(sys.modules["numpy"])
            vars(module).update({name: numpy[name] for name in numpy["__all__"] if name in numpy})


def install() -> None:
    """Make the stand-ins importable, and make pandas's own plotting methods do nothing."""
    sys.meta_path.append(_Finder())
    if pandas := sys.modules.get("pandas"):
        for kind in (pandas.DataFrame, pandas.Series):
            kind.plot = kind.hist = kind.boxplot = Ignored()
