"""Which libraries a program may import, and which are loaded before the student's clock starts."""

import re
from collections.abc import Collection
from functools import cache
from importlib.util import find_spec

OPTIONAL = ("pandas", "scipy", "sklearn")
NUMPY = ("numpy", "numpy.ma", "numpy.random")  # `numpy.unique` would import `ma` in every child
PANDAS = (*NUMPY, "pandas")
SCIENTIFIC = (
    *PANDAS,
    "scipy.special",
    "scipy.stats",
    "sklearn.datasets",
    "sklearn.metrics",
    "sklearn.model_selection",
    "sklearn.preprocessing",
    "sklearn.tree",
)


@cache
def is_installed(library: str) -> bool:
    return find_spec(library) is not None


def installed_libraries() -> list[str]:
    return [name for name in OPTIONAL if find_spec(name)]


def libraries_for(code: str, needs: Collection[str] = ()) -> tuple[str, ...]:
    """The smallest of the library sets above that covers the code's imports and `needs`.

    Code that never names numpy gets none, since such a process is far quicker to make and to end.
    """
    statements = (line.partition("#")[0] for line in code.replace("\\\n", " ").split("\n"))
    words = {*re.findall(r"\w+", " ".join(s for s in statements if "import" in s)), *needs}
    if words & {"scipy", "sklearn"}:
        return SCIENTIFIC
    if "pandas" in words:
        return PANDAS
    return NUMPY if "numpy" in needs or "numpy" in code or "pylab" in code else ()
