"""Which libraries a program may import, and which are loaded before the student's clock starts."""

import re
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


def installed_libraries() -> list[str]:
    """The optional ones that this machine has."""
    return [name for name in OPTIONAL if find_spec(name)]


def libraries_for(code: str) -> tuple[str, ...]:
    """The smallest of the sets above that holds what the code imports."""
    statements = (line.partition("#")[0] for line in code.replace("\\\n", " ").split("\n"))
    words = set(re.findall(r"\w+", " ".join(s for s in statements if "import" in s)))
    if words & {"scipy", "sklearn"}:
        return SCIENTIFIC
    return PANDAS if "pandas" in words else NUMPY
