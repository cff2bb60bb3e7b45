import click

from exercises.problem import recipe
from exercises.refusal import Refusal
from grader.checks import check_kind
from grader.cli.invocation import Invocation, json_option, with_invocation
from grader.cli.library import library_at_hand
from grader.cli.terminal import print_json, print_table, printable


@click.command("kinds")
@click.argument("names", metavar="[KIND]...", nargs=-1)
@click.option("--check", is_flag=True, help="Test each kind on many random problems.")
@click.option(
    "--seeds", type=click.IntRange(1), default=200, show_default=True, help="Problems per kind."
)
@json_option
@with_invocation
def command(
    invocation: Invocation, names: tuple[str, ...], check: bool, seeds: int, as_json: bool
) -> None:
    """List the kinds of exercise, including the course's own, or check that they mark fairly.

    \b
    Example:
      treegrade kinds
      treegrade kinds gain --check --seeds 1000
    """
    library, _ = library_at_hand(invocation)
    kinds = [library.kind(name) for name in names or library.kinds]
    if check:
        faults = {}
        for kind in kinds:
            found = faults[kind.name] = check_kind(
                recipe(kind, {}, where=kind.name), library, seeds
            )
            for line in found or [f"passes on {seeds} seeds"]:
                click.echo(printable(f"{kind.name}: {line}"), err=as_json)
        if as_json:
            print_json([{"kind": name, "faults": found} for name, found in faults.items()])
        if failed := [name for name, found in faults.items() if found]:
            raise Refusal(f"The checks failed for: {', '.join(failed)}.")
    elif as_json:
        print_json(
            [
                {
                    "kind": kind.name,
                    "section": kind.section,
                    "title": kind.title.to(invocation.lang or "en"),
                    "options": list(kind.options.model_fields),
                }
                for kind in kinds
            ]
        )
    else:
        rows = ((k.name, k.section, k.title.en, ", ".join(k.options.model_fields)) for k in kinds)
        print_table(("Kind", "§", "Title", "Options"), rows)
