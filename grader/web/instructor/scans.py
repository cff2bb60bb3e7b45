"""The pages on which scanned papers are uploaded, and what the machine read is checked."""

import secrets
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flask import Blueprint, flash, g, redirect, request, session, url_for
from werkzeug import Response
from werkzeug.exceptions import BadRequest

from exercises.refusal import Refusal
from grader.course.problem_sets.loading import load_set
from grader.course.scans.checking import Checking, ShownBox, Typed, name_label
from grader.course.scans.gaps import gaps
from grader.course.scans.stack import scan_stack
from grader.translation import translator
from grader.web.access import author
from grader.web.instructor.frame import any_set, paged, render_page
from grader.web.instructor.tasks import start_task
from grader.web.limits import SCANS_MB
from grader.web.pages import language
from grader.web.site import CourseSite, course_site
from grader.web.staff_scope import picked_section, shown_students
from grader.web.staff_tasks import Outcome, Task
from grader.web.uploads import save_uploads

_ = translator("scans")

views = Blueprint("scans", __name__, url_prefix="/instructor/sets/<name>/scans")

BOXES_A_PAGE = 25
BOXES_A_SHEET = 120


@dataclass(frozen=True)
class Scanning:
    """Uploaded files, in a folder that goes once they are read."""

    site: CourseSite
    folder: tempfile.TemporaryDirectory[str]
    paths: Sequence[Path]

    def __call__(self, task: Task) -> Outcome:
        course = self.site.course
        with self.folder:
            problem_set = load_set(course, task.set_id)
            scanned = scan_stack(course, problem_set, self.paths, uploaded_by=task.owner.name)
        return Outcome({"scanned": scanned})


@views.url_value_preprocessor
def _allow_large_upload(endpoint: str | None, _values: dict[str, Any] | None) -> None:
    """This runs before the check of the form's token, which reads the whole request."""
    if endpoint == "scans.upload":
        request.max_content_length = SCANS_MB * 10**6


@views.errorhandler(413)
def _too_large(_error: Exception) -> BadRequest | tuple[str, int]:
    if request.endpoint != "scans.upload":
        return BadRequest()
    why = Refusal(_("The scans may have {limit} MB in all. Send them in parts.", limit=SCANS_MB))
    return upload_page((request.view_args or {})["name"], why), 413


@views.get("/upload")
def upload_page(name: str, refusal: Refusal | None = None) -> str:
    problem_set = any_set(name)
    attention = list(gaps(course_site().course, problem_set))
    values = {"refusal": refusal, "attention": attention, "limit": SCANS_MB}
    return render_page("scan_upload", problem_set=problem_set, **values)


@views.post("/upload")
def upload(name: str) -> Response | tuple[str, int]:
    problem_set, folder = any_set(name), tempfile.TemporaryDirectory(prefix="treegrade-")
    try:
        if not (paths := save_uploads("scans", Path(folder.name))):
            raise Refusal(_("Choose the scans to read."))
        return start_task(problem_set.id, "scanned", Scanning(course_site(), folder, paths))
    except Refusal as refusal:
        folder.cleanup()
        return upload_page(name, refusal), 422


@views.get("")
def check(name: str) -> str:
    """This browser's share of the doubtful boxes."""
    checking, marker = _checking(name), session.setdefault("marker", secrets.token_hex(8))
    return _render(checking, checking.claim(marker, BOXES_A_PAGE, take_over="take" in request.args))


@views.get("/sheet")
def sheet(name: str) -> str:
    """The contact sheet of the accepted boxes or, with `checked`, of those that people read."""
    checking = _checking(name)
    page = paged(checking.settled(by_people="checked" in request.args), BOXES_A_SHEET)
    return _render(checking, checking.boxes(page.entries), page=page)


@views.post("/sheet")
def correct(name: str) -> Response | tuple[str, int]:
    checked, page = request.args.get("checked"), request.args.get("page")
    changed = {key: typed for key, typed in _posted().items() if _was_edited(key)}
    return _store(name, changed, url_for("scans.sheet", name=name, checked=checked, page=page))


@views.post("")
def confirm(name: str) -> Response | tuple[str, int]:
    return _store(name, _posted(), url_for("scans.check", name=name))


def _store(name: str, typed: Mapping[int, Typed], onward: str) -> Response | tuple[str, int]:
    """Whatever cannot be stored comes back as it was typed."""
    checking = _checking(name)
    try:
        refused = checking.confirm(typed, author())
    except Refusal as refusal:  # such as a locked database
        refused = dict.fromkeys(typed, refusal)
    flash(_("Boxes saved: {count}.", count=len(typed) - len(refused)).to(language()))
    if not refused:
        return redirect(onward, 303)
    return _render(checking, checking.boxes(list(refused)), refused=refused, typed=typed), 422


def _posted() -> dict[int, Typed]:
    """A box that the marker has not reached is sent with no text, and is left as it is."""
    form, keys = request.form, request.form.getlist("box", type=int)
    if len(keys) > BOXES_A_SHEET or not all(0 < key < 2**31 for key in keys):
        raise BadRequest
    return {
        key: Typed(form.get(f"shown-{key}"), form[f"text-{key}"])
        for key in keys
        if f"text-{key}" in form
    }


def _was_edited(key: int) -> bool:
    return request.form[f"text-{key}"] != request.form.get(f"value-{key}")


def _checking(name: str) -> Checking:
    problem_set, whole_class = any_set(name), not (g.user.sections or picked_section())
    return Checking(course_site().course, problem_set, shown_students(problem_set), whole_class)


def _render(checking: Checking, boxes: Sequence[ShownBox], **more: object) -> str:
    values = {"page": None, "refused": {}, "typed": {}, **more}
    return render_page(
        "scan_check",
        problem_set=checking.problem_set,
        boxes=boxes,
        left=checking.count_open(),
        names=list(map(name_label, checking.students)),
        checked=1 if "checked" in request.args else None,
        **values,
    )
