"""A missing extra is named with a command that installs it where treegrade itself is."""

import shlex
import sys
from importlib import metadata

import pytest

from grader.extras import install_command
from tests.commands import run
from tests.courses import make_course, write

URL = "postgresql://nobody@/absent"


@pytest.mark.parametrize(
    ("installer", "receipt", "start"),
    [
        ("pip", None, [sys.executable, "-m", "pip", "install"]),
        ("uv", "uv-receipt.toml", ["uv", "pip", "install", "--python", sys.executable]),
        ("pip", "pipx_metadata.json", ["pipx", "inject", "treegrade"]),
        ("uv", "pipx_metadata.json", ["pipx", "inject", "treegrade"]),
    ],
)
def test_the_command_suits_the_installer(tmp_path, monkeypatch, installer, receipt, start):
    home = tmp_path / "treegrade"
    record = home / "treegrade-1.dist-info"
    write(record / "METADATA", metadata.distribution("treegrade").read_text("METADATA"))
    write(record / "INSTALLER", f"{installer}\n")
    if receipt:
        write(home / receipt, "")
    monkeypatch.syspath_prepend(home)
    monkeypatch.setattr(sys, "prefix", str(home))
    *words, library = shlex.split(install_command("postgres"))
    assert words == start
    assert library.startswith("psycopg[binary]>=")


def test_opening_or_restoring_to_postgresql_names_its_extra(tmp_path, monkeypatch):
    course = make_course(tmp_path)
    course.run("backup", saved := tmp_path / "saved.zip")
    monkeypatch.setitem(sys.modules, "psycopg", None)
    restoring = run("restore", saved, tmp_path / "moved", "--database", URL, status=1)
    monkeypatch.setenv("TREEGRADE_DATABASE", URL)
    for refused in (restoring, course.run("roster", "list", status=1)):
        assert install_command("postgres") in refused.stderr
