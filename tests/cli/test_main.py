"""What all commands share."""

import pytest

from grader import __version__
from tests.commands import run


def test_the_version_is_shown():
    assert run("--version").stdout == f"treegrade {__version__}\n"


def test_the_shell_completes_commands_options_and_sets(monkeypatch, tmp_path):
    run("init", tmp_path / "course")

    def complete(*words):
        monkeypatch.setenv("_TREEGRADE_COMPLETE", "bash_complete")
        monkeypatch.setenv("COMP_WORDS", " ".join(["treegrade", *words]))
        monkeypatch.setenv("COMP_CWORD", str(len(words)))
        return [line.split(",")[1] for line in run().stdout.split()]

    assert complete("gra") == ["grade", "grades"]
    assert complete("grade", "--jo") == ["--jobs"]
    assert complete("--course", str(tmp_path / "course"), "grades", "h") == ["hw1"]
    assert complete("--course", str(tmp_path), "show", "h") == []


@pytest.mark.parametrize("spelling", ["pt", "pt_BR", "PT-br"])
def test_a_language_may_be_spelt_as_people_do(spelling):
    sample = "sample", "gini", "--seed", 1, "--lang"
    assert (
        run(*sample, spelling).stdout == run(*sample, "pt-BR").stdout != run(*sample, "EN").stdout
    )
    assert "'pt-BR'" in run(*sample, "fr", status=2).stderr
