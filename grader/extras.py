"""How to add an extra to the treegrade that is running, however it was installed."""

import re
import sys
from importlib import metadata
from pathlib import Path

from grader.shell import command_line


def install_command(extra: str) -> str:
    """A shell command that installs the extra's libraries by name.

    Unlike reinstalling treegrade, that needs no clone and leaves the other extras alone.
    """
    requirements = "\n".join(metadata.requires("treegrade") or ())
    libraries = re.findall(rf"^(\S+?) *; extra == .{extra}.$", requirements, re.MULTILINE)
    return command_line([*_installer(), *libraries])


def _installer() -> list[str]:
    """The environments that pipx and uv make have no pip of their own."""
    home = Path(sys.prefix)
    if (home / "pipx_metadata.json").exists():
        return ["pipx", "inject", home.name]
    if (metadata.distribution("treegrade").read_text("INSTALLER") or "").strip() == "uv":
        return ["uv", "pip", "install", "--python", sys.executable]
    return [sys.executable, "-m", "pip", "install"]
