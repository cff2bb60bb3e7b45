"""The installed packages that student code may import. Any other seems not to be installed."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

# Each library, with the packages that it needs in turn.
NEEDS = {
    "numpy": ("numpy", "mkl"),
    "pandas": ("pandas", "dateutil", "pytz", "six", "tzdata"),
    "scipy": ("scipy",),
    "sklearn": ("sklearn", "cloudpickle", "joblib", "narwhals", "threadpoolctl"),
}


class AllowedPackages(PathFinder):
    """Replaces Python's path finder, and finds only the standard library and allowed packages.

    Landlock would refuse other packages anyway, but with a `PermissionError`, which `try: import
    matplotlib` followed by `except ImportError` does not expect.
    """

    def __init__(self, names: Sequence[str]) -> None:
        # Found now, because a confined child cannot list site-packages.
        self.specs = {name: spec for name in names if (spec := PathFinder.find_spec(name))}

    def find_spec(  # type: ignore[override]  # an instance method, for the sake of `specs`
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if path is not None or name in sys.stdlib_module_names or name.startswith("_sysconfig"):
            return PathFinder.find_spec(name, path, target)
        return self.specs.get(name)


def preload(libraries: tuple[str, ...]) -> list[Path]:
    """Import the libraries that are installed, and return the paths that a child must read."""
    roots = {library.partition(".")[0] for library in libraries}
    finder = AllowedPackages([name for root in roots for name in NEEDS[root]])
    sys.meta_path = [finder if entry is PathFinder else entry for entry in sys.meta_path]
    for library in libraries:
        with suppress(ModuleNotFoundError):
            import_module(library)
    if random := sys.modules.get("numpy.random"):
        random.seed(0)
    if pandas := sys.modules.get("pandas"):
        # Text columns as pandas 2 makes them, which Colab has and most learners' code expects.
        with suppress(AttributeError, KeyError):
            pandas.set_option("future.infer_string", False)
    origins = [Path(spec.origin) for spec in finder.specs.values() if spec.origin]
    return [origin.parent if origin.stem == "__init__" else origin for origin in origins]


def is_taken(name: str) -> bool:
    """Whether a student's file of this name would hide a library or a module in use."""
    return name in sys.stdlib_module_names or name in NEEDS or name in sys.modules
