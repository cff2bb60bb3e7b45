from pathlib import Path
from typing import Any

import click

from exercises.refusal import Refusal
from exercises.text import Language, Text
from grader.cli.invocation import Invocation, json_option, with_invocation
from grader.cli.terminal import notice, print_json, print_table, printable
from grader.datasets.advice import coded_columns, id_columns
from grader.datasets.choices import Choices
from grader.datasets.reading import read_dataset
from grader.files import atomic_write
from grader.render.solutions import Solution, solution_json, solution_page
from grader.render.tree_steps import TreeSteps, Visit
from grader.render.trees import listing
from grader.translation import translator
from reference.builder import grow
from reference.criterion import CRITERIA
from reference.settings import SPLITTERS, Settings
from reference.table import Column

_ = translator("trees")

MOST_CLASSES = 100
MOST_NUMBERED_CLASSES = 10


def _rows_or_share(text: str) -> int | float:
    """As in scikit-learn, 1 is one row and 1.0 is the whole table."""
    return int(text) if text.lstrip("+-").isdecimal() else _amount(text)


def _amount(text: str) -> float:
    return float(text.replace(",", "."))


@click.command("solve")
@click.argument("table", type=click.Path(path_type=Path))
@click.option("--target", metavar="COL", help="The column to predict. By default the last.")
@click.option("--ignore", multiple=True, metavar="COL", help="Leave out a column, such as an id.")
@click.option(
    "--categorical", multiple=True, metavar="COL", help="Read a column's numbers as categories."
)
@click.option("--no-header", is_flag=True, help="The first row is an example; use col1, col2….")
@click.option("--header", is_flag=True, help="The first row holds the names, whatever they are.")
@click.option("--names", metavar="A,B,…", help="The columns' names, for a file with no header.")
@click.option("--drop-missing", is_flag=True, help="Leave out the rows with a missing value.")
@click.option(
    "--criterion",
    type=click.Choice(list(CRITERIA), case_sensitive=False),
    help="By default entropy, or squared_error if the target is a quantity.",
)
@click.option("--max-depth", type=int, metavar="N", help="Depth limit. The root has depth 0.")
@click.option(
    "--min-samples-split",
    type=_rows_or_share,
    metavar="N",
    help="The fewest rows that a node needs to split: a count, or a fraction of the table.",
)
@click.option(
    "--min-samples-leaf",
    type=_rows_or_share,
    metavar="N",
    help="The fewest rows that each child needs: a count, or a fraction of the table.",
)
@click.option("--max-leaf-nodes", type=int, metavar="N", help="Grow best-first, to N leaves.")
@click.option(
    "--min-impurity-decrease",
    type=_amount,
    metavar="X",
    help="Split only if the gain, times the node's share of all rows, is at least X.",
)
@click.option("--ccp-alpha", type=_amount, metavar="X", help="Prune with a cost of X per leaf.")
@click.option("--splitter", type=click.Choice(SPLITTERS), help="random draws each threshold.")
@click.option("--seed", type=int, metavar="N", help="For the random splitter.")
@click.option(
    "--nodes",
    type=click.IntRange(min=1),
    default=60,
    show_default=True,
    metavar="N",
    help="Show the tree and its working for at most N nodes, from the root down.",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.html",
    help="Write an HTML page instead of printing text.",
)
@json_option
@with_invocation
def command(
    invocation: Invocation,
    table: Path,
    target: str | None,
    ignore: tuple[str, ...],
    categorical: tuple[str, ...],
    no_header: bool,
    header: bool,
    names: str | None,
    drop_missing: bool,
    nodes: int,
    out: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Grow a tree from a CSV, XLSX or ARFF file, and show the working at each node.

    \b
    Example:
      treegrade solve play-tennis.csv
      treegrade solve iris.data --no-header
      treegrade solve houses.xlsx --target price --max-depth 3 --out tree.html
    """
    lang = invocation.choose_language()
    if out and out.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter("give a name that ends in .html.", param_hint="--out")
    if header and (no_header or names):
        raise click.UsageError("--header contradicts --no-header and --names. Keep one.")
    headless = no_header if header or no_header else None
    choices = Choices(
        ignore, categorical, headless, names.split(",") if names else (), drop_missing
    )
    examples = read_dataset(table, target, choices)
    options["criterion"] = _criterion(options["criterion"], examples.target, table.name)
    try:
        settings = Settings(**{name: value for name, value in options.items() if value is not None})
    except ValueError as error:
        raise click.UsageError(str(error)) from error
    solution = Solution(table.name, examples, settings, grow(examples, settings), nodes)
    if out:
        with atomic_write(out) as file:
            file.write(solution_page(solution, lang).encode("utf-8", "replace"))
        notice(_("Wrote {file}.", file=out).to(lang))
    if as_json:
        print_json(solution_json(solution, lang))
    elif not out:
        _print(solution, lang)
    # Last, where a long working does not push them off the screen.
    for text in (
        *examples.notices,
        *coded_columns(examples, choices),
        *id_columns(examples, choices),
    ):
        notice(text.to(lang))


def _criterion(asked: str | None, target: Column, file: str) -> str:
    """The requested criterion, refused if it does not suit the target, or the default for it."""
    quantity = target.numeric and (
        len(target.values) > MOST_NUMBERED_CLASSES or bool((target.numbers % 1).any())
    )
    criterion = asked or ("squared_error" if quantity else "entropy")
    if CRITERIA[criterion].regression and not target.numeric:
        fault = _(
            "{file}: {criterion} needs numbers in the target, and “{name}” holds categories. "
            "Choose another --target or --criterion.",
            file=file,
            criterion=criterion,
            name=target.name,
        )
        raise Refusal(fault)
    if not CRITERIA[criterion].regression and len(target.values) > MOST_CLASSES:
        fault = _(
            "{file}: the target “{name}” has over {limit} classes. "
            "Choose another --target or --criterion.",
            file=file,
            name=target.name,
            limit=MOST_CLASSES,
        )
        raise Refusal(fault)
    return criterion


def _print(solution: Solution, lang: Language) -> None:
    def say(text: Text | str, *, heading: bool = False) -> None:
        words = printable(text if isinstance(text, str) else text.to(lang))
        click.secho(f"\n{words}" if heading else words, bold=heading or None)

    say(" · ".join(f"{name.to(lang)}: {value.to(lang)}" for name, value in solution.facts))
    say(_("The tree"), heading=True)
    say(listing(solution.outline(lang)))
    say(solution.legend)
    say(_("Rules"), heading=True)
    say(solution.rules(lang))
    telling = solution.telling
    for visit in solution.working:
        say(telling.place(visit), heading=True)
        say(telling.summary(visit))
        if visit.candidates:
            _print_splits(visit, telling, lang)
        for note in telling.notes(visit):
            say(note)
        say(telling.outcome(visit))


def _print_splits(visit: Visit, telling: TreeSteps, lang: Language) -> None:
    header = [text.to(lang) for text in (_("Attribute"), _("Children"), *telling.header)]
    rows = []
    for split in visit.candidates:
        first, *others = (child.to(lang) for child in telling.children(split))
        figures = [figure.to(lang) for figure in telling.figures(split)]
        tick = " ✓" if split.chosen else ""
        rows.append([telling.attribute(split).to(lang) + tick, first, *figures])
        rows += [["", child, *[""] * len(figures)] for child in others]
    print_table(header, rows, right=range(1, len(header)))
