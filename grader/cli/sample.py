import secrets
from pathlib import Path
from typing import Any

import click

from exercises.problem import recipe
from exercises.refusal import Refusal
from exercises.validation import parse_toml
from grader.cli.invocation import Invocation, json_option, with_invocation
from grader.cli.library import library_at_hand
from grader.cli.terminal import notice, print_json, printable
from grader.course.problem_sets.dataset_keys import apply_dataset
from grader.render.terminal import keyed_text


def _setting(text: str) -> tuple[str, Any]:
    """Parse NAME=VALUE. The value is TOML, as in a set file, or else a plain string."""
    name, equals, value = text.partition("=")
    if not equals:
        raise click.BadParameter("write it as NAME=VALUE.", param_hint="--option")
    try:
        return name.strip(), parse_toml(f"value = {value}", "--option")["value"]
    except Refusal:
        return name.strip(), value.strip()


@click.command("sample")
@click.argument("kind")
@click.option("--seed", type=click.IntRange(0), help="The first seed; random by default.")
@click.option("--count", type=click.IntRange(1), default=1, help="How many problems to draw.")
@click.option("--option", "given", multiple=True, metavar="K=V", help="Set an option of the kind.")
@click.option("--key", is_flag=True, help="Add the answer keys and the worked solution.")
@json_option
@with_invocation
def command(
    invocation: Invocation,
    kind: str,
    seed: int | None,
    count: int,
    given: tuple[str, ...],
    key: bool,
    as_json: bool,
) -> None:
    """Draw problems of a kind, to see what students would get. --json prints one per line.

    \b
    Example:
      treegrade sample gain --option criterion=gini --seed 1 --key
    """
    library, lang = library_at_hand(invocation)
    options = dict(map(_setting, given))
    data = options.pop("data", None)
    if not isinstance(data, dict | None):
        raise Refusal("--option: write `data` as in a set file, such as data={counts=[9,5]}.")
    chosen = library.kind(kind)
    keys = apply_dataset(chosen, options, data, Path(), "--option")
    for each_notice in keys.notices:
        notice(each_notice)
    item = recipe(chosen, keys.options, keys.data, "--option", keys.sample)
    first = secrets.randbelow(10**9) if seed is None else seed
    for each in range(first, first + count):
        problem = item.draw(each)
        if as_json:
            print_json(problem.describe(problem.kind, lang, key=key), indent=None)
            continue
        click.secho(f"{item.kind.title.to(lang)} (--seed {each})", bold=True)
        click.echo(printable(keyed_text(problem, library, lang, key=key)) + "\n")
