"""What Windows and macOS ask of a file's name, and the files that they leave in any folder."""

import os
import re
import sys
from pathlib import Path

_LITTER = re.compile(r"\.ds_store|\._.*|__macosx|icon\r|thumbs\.db|desktop\.ini|~\$.*", re.I | re.S)
_NOT_ON_WINDOWS = re.compile(
    r"""
    [<>:"/\\|?*\x00-\x1f]
    | [. ]\Z  # which would be dropped
    | \A(?=(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³])[ ]*(\.|\Z)).  # a device, as nul.txt
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LONG = 240
"""Without a special prefix, Windows takes paths of 259 characters, and of 247 for a folder."""


def is_litter(name: str) -> bool:
    """Whether Finder or Explorer made this file for itself, or Office did to lock a document."""
    return bool(_LITTER.fullmatch(name))


def portable_name(name: str) -> str:
    """The name with all that Windows forbids written as in a URL: `a:b` becomes `a%3Ab`."""
    return _NOT_ON_WINDOWS.sub(lambda found: f"%{ord(found[0]):02X}", name)


def local_name(name: str) -> str:
    """The name that a file gets on this machine, which only Windows changes."""
    return portable_name(name) if sys.platform == "win32" else name


def any_length(path: Path) -> Path:
    """The same place, spelled so that Windows opens it however long the path is."""
    if sys.platform != "win32":
        return path
    whole = os.path.abspath(path)  # noqa: PTH100 (unlike `absolute`, it removes `..`)
    if len(whole) < _LONG or whole.startswith("\\\\?\\"):
        return path
    return Path(f"\\\\?\\UNC{whole[1:]}" if whole.startswith("\\\\") else f"\\\\?\\{whole}")
