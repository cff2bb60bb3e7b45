"""Finds code that is right on a 64-bit Python and may fail in the portable sandbox."""

import re

_HARMLESS = re.compile(r"#.*|(?:\bdtype *=(?!=)|\bastype\() *[\w.'\"]+")
"""Comments, and asking for a type, which works."""
_DIFFERS = re.compile(
    r"""  \b(?:np\.|numpy\.)?int64\b  # a test of an integer's type, which has 32 bits there
        | \bdtypes?\ *[=!]=\ *['"]?int\b['"]? | \bissubdtype\([^,\n]{1,80},\ *int\ *\)
        | \b(?:errstate|seterr)\([^)]{0,80}['"]raise['"]\)?  # no floating-point error is signalled
        | \b(?:simplefilter|filterwarnings)\(\ *(?:action\ *=\ *)?['"]error['"]\)?
        | \b(?:np|numpy)\.(?:choose|put)\b | \breduceat\b  # these refuse pandas's 64-bit indexes
        | (?<!\bnp)(?<!\bnumpy)\.repeat\b
    """,
    re.VERBOSE,
)


def known_difference(code: str) -> str | None:
    """The first piece of the code that is known to work differently there, if there is one."""
    found = _DIFFERS.search(_HARMLESS.sub("", code))
    return found[0] if found else None
