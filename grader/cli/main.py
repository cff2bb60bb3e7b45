"""The `treegrade` command: finds a subcommand, and turns a refusal into a message."""

import atexit
import gc
import importlib
import os
import sys

import click
from click.shell_completion import CompletionItem

from exercises.refusal import Refusal
from grader import __version__
from grader.cli.invocation import Invocation, shared_options
from grader.cli.repeated_options import refuse_repeats
from grader.cli.terminal import printable
from grader.shell import expand_paths

# The sections of `treegrade --help`. Each name is a module of this package that defines `command`.
COMMANDS = {
    "Study, with no course": {
        "quiz": "Answer the chapter's review questions.",
        "practice": "Solve fresh problems, chosen by your recent mistakes.",
        "check": "Mark the functions in your own file.",
        "solve": "Grow a tree from a table and show the working.",
    },
    "Set up a course": {
        "init": "Create a course folder.",
        "roster": "Import, list and remove students; hand out their links.",
        "staff": "Add instructors and assistants; hand out their links.",
        "teams": "Import and list the teams of a set.",
        "kinds": "List the kinds of exercise, or check one.",
        "sample": "Draw problems of a kind.",
        "generate": "Issue a set as pages, notebooks, PDF, or for Moodle or Canvas.",
        "show": "Show a student's problems.",
        "serve": "Run the course's site.",
        "lti": "Connect the site to Moodle or another LMS.",
    },
    "Grade": {
        "submit": "Store and mark one attempt.",
        "grade": "Store and mark a whole class.",
        "scan": "Read scanned papers, and mark what is sure.",
        "review": "Mark written answers.",
        "points": "Store points that a person gave, from a table.",
        "grades": "Show or export the gradebook.",
        "final": "Show or export final grades.",
        "feedback": "Write a feedback page for each student.",
        "report": "Analyse how the class did.",
        "release": "Release a set's solutions.",
    },
    "Put things right": {
        "attempts": "Show a student's record, for an appeal.",
        "regrade": "Mark a set again, with a preview.",
        "override": "Set a student's points for an item by hand.",
        "annul": "Give everyone full points for an item.",
        "extend": "Give students more time, or take that back.",
        "proposals": "Accept or decline the extensions that assistants propose.",
        "imports": "List the batches that were graded.",
        "void": "Take back an import or an attempt.",
        "retime": "Correct when an import or an attempt was sent.",
        "rename": "Rename a set, with its records.",
        "backup": "Save the whole course in one file.",
        "restore": "Unpack a backup into a new course.",
    },
    "Try it out": {
        "demo": "Build and grade a synthetic class.",
        "doctor": "Check this machine and the course.",
    },
}


class Treegrade(click.Group):
    """Imports a command's module only when that command runs, to keep start-up fast."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for section in COMMANDS.values() for name in section]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"grader.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(8), text) for name, text in section.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        names = [
            CompletionItem(name, help=text)
            for section in COMMANDS.values()
            for name, text in section.items()
            if name.startswith(incomplete)
        ]
        return names + click.Command.shell_complete(self, ctx, incomplete)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:
            refuse_repeats(self, ctx, args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except Refusal as refusal:
            message = refusal.text.to(ctx.ensure_object(Invocation).language)
            raise click.ClickException(printable(message)) from refusal
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(printable(f"{place}{error.strerror or error}")) from error


@click.group("treegrade", cls=Treegrade, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="treegrade %(version)s")
@shared_options
def treegrade() -> None:
    """Auto-graded exercises and quizzes on how a decision tree chooses its splits.

    \b
    Example:
      treegrade demo
    """


def main() -> None:
    # Our arrays are tiny, and starting a BLAS thread for each core doubles numpy's import time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # We use no plug-in of pydantic's, and looking for them reads every installed package's record.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Collect garbage rarely, and not at exit: imports leave none, and exiting frees all memory.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        # With no `newline`, Windows would end each line of a CSV in two carriage returns.
        stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")  # type: ignore[union-attr]
    arguments = list(expand_paths(sys.argv[1:])) if sys.platform == "win32" else None
    treegrade(arguments, prog_name="treegrade")
