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


@pytest.mark.parametrize(
    "args",
    [
        ["override", "hw1", "q1", "--student", "001", "--student=002", "--points", "1"],
        ["roster", "links", "--base-url", "http://a", "--base-url", "http://b"],
        ["--course", "a", "--course", "b", "grades", "hw1"],
    ],
)
def test_an_option_given_two_values_is_refused(args):
    assert "takes one value, but was given 2" in run(*args, status=2).stderr


def test_an_option_may_be_repeated_with_the_same_value_or_on_both_sides_of_the_command():
    assert not run("sample", "gini", "--seed", 1, "--seed", 1).stderr
    assert "using pt-BR, not en" in run("--lang", "en", "sample", "gini", "--lang", "pt").stderr
