"""Reads and fills in students' answer forms, and serves the forms' small JSON endpoints."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from flask import Blueprint, g, request

from exercises.parts import Choice, Order, Part
from exercises.refusal import Refusal
from exercises.text import Text
from grader.course.autograding.jobs import awaits_marks
from grader.course.submissions.drafts import PASTED
from grader.course.submissions.sent_files import code_files
from grader.course.submissions.submit import open_files
from grader.marking.choices import read_picks
from grader.marking.marks import Unreadable
from grader.marking.parse_answer import parse_typed
from grader.marking.parse_number import read_answer_number
from grader.translation import translator
from grader.web.pages import language
from grader.web.site import CourseSite, site

_ = translator("web")

views = Blueprint("fields", __name__)


@dataclass
class Form:
    """The contents of one problem's answer form, and any errors to show in it."""

    values: dict[str, list[str]] = field(default_factory=dict)
    """By part id: the typed text, or the chosen letters."""
    code: str = ""
    faults: dict[str, Text] = field(default_factory=dict)
    """By part id: why its answer could not be read."""
    refusal: Text | None = None
    blanks: list[str] = field(default_factory=list)
    """The blank parts, if the student is being asked whether to send without them."""

    @property
    def typed(self) -> dict[str, str]:
        """Each part's answer as it would stand on an answer sheet."""
        return {id: "; ".join(filter(None, values)) for id, values in self.values.items()}


def filled_form(parts: Sequence[Part], typed: Mapping[str, str]) -> Form:
    form = Form({id: [text] for id, text in typed.items()})
    for part in parts:
        if isinstance(part, Choice | Order) and typed.get(part.id):
            with suppress(Unreadable):
                form.values[part.id] = read_picks(part, typed[part.id]).echo.en.split("; ")
    return form


def posted_form(parts: Sequence[Part]) -> Form:
    """The submitted form. Its `refusal` is set if it is empty or any answer is unreadable."""
    form = Form({part.id: request.form.getlist(f"part-{part.id}") for part in parts})
    parsed = parse_typed(parts, form.typed)
    for part in parts:
        if isinstance(fault := parsed.get(part.id), Unreadable):
            ordered = isinstance(part, Order)
            form.faults[part.id] = _("Give each place its own letter.") if ordered else fault.text
    if form.faults:
        form.refusal = _("We could not read every answer. Nothing was sent, and nothing was spent.")
    elif not parsed:
        form.refusal = _("There is no answer to send yet.")
    return form


def raw_uploads() -> dict[str, bytes]:
    """The uploaded files by name, as they came."""
    files: dict[str, bytes] = {}
    for upload in request.files.getlist("file"):
        upload.seek(0)
        if upload.filename and files.setdefault(upload.filename, data := upload.read()) != data:
            raise Refusal(_("Two files are named {file}. Send one of them.", file=upload.filename))
    return files


def uploads() -> dict[str, bytes]:
    """The uploaded files by name, with zips unpacked."""
    files = raw_uploads()
    try:
        return open_files(files)
    except Refusal as refusal:
        raise Refusal(_("We could not open what you sent: {why}", why=refusal.text)) from refusal


def posted_code() -> dict[str, bytes]:
    """The uploaded files or, if there are none, the text of the code editor as a file."""
    if files := uploads():
        if not code_files(files):
            raise Refusal(_("Choose a .py file or a notebook."))
        return files
    return as_file(request.form.get("code", ""))


def as_file(text: str) -> dict[str, bytes]:
    """The editor's text as a file. Refuses an empty editor."""
    if not text.strip():
        raise Refusal(_("There is no answer to send yet."))
    return {PASTED: text.encode()}


@views.get("/numeral")
def numeral() -> dict[str, object]:
    """Show how a typed number is read. This uses the marking parser, so the two always agree."""
    try:
        text, form = (request.args.get(name, "").strip() for name in ("text", "form"))
        value = read_answer_number(text, form).echo
    except Unreadable as fault:
        return {"readable": False, "text": fault.text.to(language())}
    return {"readable": True, "text": _("Read as {value}", value=value).to(language())}


@views.get("/waiting")
def waiting() -> dict[str, bool]:
    """Whether any of this user's code is still waiting to run. Pages poll this, then reload."""
    here = site()
    if isinstance(here, CourseSite):
        return {"waiting": here.pool.is_trying(g.user.key) or awaits_marks(here.course, g.user.key)}
    return {"waiting": here.pool.is_trying(None)}
