"""What every command shares: the course folder, the language and the common options."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import click

from exercises.text import LANGUAGES, Language

F = TypeVar("F", bound=Callable[..., Any])


@dataclass
class Invocation:
    """One run of the program. `--course` and `--lang` may stand before or after the command."""

    course: Path = field(default_factory=lambda: Path(os.environ.get("TREEGRADE_COURSE") or "."))
    lang: Language | None = None
    usual: Language = "en"

    @property
    def spoken(self) -> Language:
        """The language of whatever a student reads, a refusal included."""
        return self.lang or self.usual

    def language(self, of_course: Language | None = None) -> Language:
        """Settle on `--lang`, else the course's language, else the system's."""
        self.usual = of_course or _system_language()
        return self.spoken


class LanguageChoice(click.Choice[Language]):
    """Also takes `pt`, `pt_br` and `EN`."""

    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        typed = str(choice).lower().replace("_", "-")
        return "pt-BR" if typed in ("pt", "pt-br") else typed


def _system_language() -> Language:
    names = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG", "LANGUAGE"))
    return "pt-BR" if next(filter(None, names), "").startswith("pt") else "en"


def _remember(ctx: click.Context, option: click.Parameter, value: object) -> None:
    invocation = ctx.find_root().ensure_object(Invocation)
    if value is not None:
        setattr(invocation, str(option.name), value)


def shared_options(function: F) -> F:
    """Accept `--course` and `--lang`."""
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


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON alone on stdout.")
