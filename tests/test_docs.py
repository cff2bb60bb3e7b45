"""The manual covers every command, option, kind, task and mistake, and its links lead somewhere."""

import re

import click
import pytest

from exercises.mistakes import MISTAKES
from exercises.tasks.catalogue import CATALOGUE
from grader.cli.main import treegrade
from tests.commands import ROOT, run
from tests.problems import LIBRARY

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def prose(path):
    return re.sub(r"^```.*?^```", "", path.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors(path):
    """Of its headings, as GitHub spells them."""
    headings = re.findall(r"^#+ (.+)", prose(path), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(group=treegrade, prefix=""):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix}{name} ")
        else:
            yield prefix + name, command


COMMANDS = dict(commands())


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_is_documented_with_all_its_options(name):
    rows = [line for line in page("commands.md").splitlines() if re.match(rf"\| `{name}[ `]", line)]
    options = [option for param in COMMANDS[name].params for option in param.opts[:1]]
    own = {option for option in options if option.startswith("--")} - {"--course", "--lang"}
    assert rows
    assert set(re.findall(r"--[a-z][a-z-]*", " ".join(rows))) - {"--lang"} == own


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_help_has_an_example(name):
    assert re.search(rf"Examples?:.*treegrade .*{name}", run(*name.split(), "--help").stdout, re.S)


@pytest.mark.parametrize("kind", LIBRARY.kinds)
def test_a_kind_is_documented_with_all_its_options(kind):
    rows = page("kinds.md").splitlines()
    assert any(row.startswith(f"| `{kind}` |") for row in rows)
    for option in LIBRARY.kind(kind).options.model_fields:
        assert any(re.match(rf"\|[^|]*`{option}`[^|]*\|[^|]*`{kind}`", row) for row in rows), option


@pytest.mark.parametrize("task", CATALOGUE.values(), ids=list(CATALOGUE))
def test_a_code_task_is_documented_with_its_parameters(task):
    assert f"`{task.name}({task.parameters})`" in page("code.md")


def test_every_mistake_is_documented():
    assert set(re.findall(r"\| `([a-z0-9-]+)` \|", page("marking.md"))) == set(MISTAKES)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_a_page_is_listed_in_the_readme_and_its_links_lead_somewhere(path):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(path)):
        target = path.parent / name if name else path
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
    assert path == PAGES[0] or f"docs/{path.name}" in PAGES[0].read_text(encoding="utf-8")
