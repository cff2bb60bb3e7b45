"""Puts messages and states into the language of the member of staff who reads them."""

import os
import re

from markupsafe import Markup, escape

from exercises.refusal import Refusal
from exercises.text import Language, Text
from grader.translation import in_both, translator
from grader.web.site import course_site

_ = translator("staff")

_NAMES_A_COMMAND = re.compile(r"(?<![\w-])--[a-z]|`treegrade ")


def worded(message: Refusal | Text | str) -> Text:
    """A message that the commands may also print, as the site gives it.

    It names files without the course's folder on the server, and says where commands are typed.
    """
    text, folder = in_both(message), re.escape(f"{course_site().course.folder}{os.sep}")
    hint = _("(Commands and their --options are typed in a terminal.)")

    def fit(words: str, hint: str) -> str:
        words = re.sub(rf"(?<![\w./-]){folder}", "", words)
        return f"{words} {hint}" if _NAMES_A_COMMAND.search(words) else words

    return Text(fit(text.en, hint.en), fit(text.pt, hint.en if text.en == text.pt else hint.pt))


def told(message: Refusal | Text | str, lang: Language) -> Markup:
    """A message for a page. One that has no translation is marked as English."""
    text = worded(message)
    if lang != "en" and text.en == text.pt:
        return Markup('<span lang="en">{}</span>').format(text.en)
    return escape(text.to(lang))


def state_name(state: str) -> Text:
    """The word for a flag, or for the state of a mark or a grade, which JSON gives in English."""
    names = {
        "extended": _("extended"),
        "error": _("error"),
        "late": _("late"),
        "overridden": _("overridden"),
        "pending": _("pending"),
        "provisional": _("provisional"),
        "so far": _("so far"),
        "unreadable": _("unreadable"),
    }
    return names.get(state, Text.same(state))
