"""What every command shares: the course folder, the language and the common options."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import click

from exercises.text import LANGUAGES, Language

F = TypeVar("F", bound=Callable[..., Any])


@dataclass
class Invocation:
    """The `--course` and `--lang` of this run, given before or after the command's name."""

    course: Path = field(default_factory=lambda: Path(os.environ.get("TREEGRADE_COURSE") or "."))
    lang: Language | None = None
    default_lang: Language = "en"

    @property
    def language(self) -> Language:
        """The language of all text for students, error messages included."""
        return self.lang or self.default_lang

    def choose_language(self, of_course: Language | None = None) -> Language:
        """Return `--lang` if given, else the course's language, else the system's, and keep it."""
        self.default_lang = of_course or _system_language()
        return self.language


class LanguageChoice(click.Choice[Language]):
    """The choice for `--lang`. Also accepts spellings such as `pt`, `pt_br` and `EN`."""

    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        typed = str(choice).lower().replace("_", "-")
        return "pt-BR" if typed in ("pt", "pt-br") else typed


def _system_language() -> Language:
    names = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG", "LANGUAGE"))
    return "pt-BR" if next(filter(None, names), _display_language()).startswith("pt") else "en"


def _display_language() -> str:
    """The language of Windows's own menus. It sets none of the variables that others do."""
    if sys.platform == "win32":
        import ctypes
        import locale

        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return ""


def _remember(ctx: click.Context, option: click.Parameter, value: object) -> None:
    invocation = ctx.find_root().ensure_object(Invocation)
    if value is not None:
        if (first := ctx.meta.setdefault(f"treegrade.{option.name}", value)) != value:
            click.echo(f"{option.opts[0]} was given twice: using {value}, not {first}.", err=True)
        setattr(invocation, str(option.name), value)


def shared_options(function: F) -> F:
    """Add `--course` and `--lang` to a command."""
    course = click.option(
        "--course",
        type=click.Path(file_okay=False, path_type=Path),
        help="The course folder. By default TREEGRADE_COURSE, then the current folder.",
        expose_value=False,
        callback=_remember,
    )
    lang = click.option(
        "--lang",
        type=LanguageChoice(LANGUAGES),
        metavar="pt-BR|en",
        help="The language of what students read. By default the course's, then the system's.",
        expose_value=False,
        callback=_remember,
    )
    return course(lang(function))


def with_invocation(function: Callable[..., None]) -> Callable[..., None]:
    """Accept the shared options, and pass the `Invocation` as a command's first argument."""
    return shared_options(click.make_pass_decorator(Invocation, ensure=True)(function))


json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON on stdout.")
