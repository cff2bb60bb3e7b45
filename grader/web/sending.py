"""What the buttons of a set's answer form do: check, send, and restore a draft."""

from contextlib import suppress

from flask import request, session

from exercises.refusal import Refusal
from exercises.text import joined
from grader.course.problem_sets.code_items import code_items
from grader.course.problem_sets.loading import ProblemSet
from grader.course.submissions.draft_store import DraftStore
from grader.course.submissions.drafts import Draft, Version
from grader.course.submissions.sent_files import sort_files
from grader.course.submissions.submission import Submission
from grader.course.submissions.submit import open_files, submit_one
from grader.translation import translator
from grader.web.access import student
from grader.web.drafts import AnswerPage, Posted
from grader.web.forms import Form, as_file
from grader.web.request_queues import arrival
from grader.web.site import course_site

_ = translator("web")


def take_up_offer(draft: Draft) -> Draft:
    """Put a version that was set aside back in the form, or discard it."""
    chosen = next((old for old in draft.aside if old.key == request.form.get("restore")), None)
    return draft.restoring(chosen) if chosen else draft.discarding(request.form.get("discard", ""))


def check_or_send(
    page: AnswerPage, item: str, drafts: DraftStore, posted: Posted, form: Form
) -> str:
    """Return the anchor of the result on the page, or refuse."""
    here, problem_set, version = course_site(), page.work.problem_set, posted.version
    if page.code_parts:
        kept = version.files and (open_files(posted.files) or drafts.files(version.files))
        submission = Submission(student(), "web", kept or as_file(form.code), sent_at=arrival())
    else:
        _require_whole(page, drafts.empty.sent, posted, form)
        submission = Submission(student(), "web", {}, {item: form.typed}, sent_at=arrival())
    if page.code_parts and "check" in request.form:
        drafts.change(posted.save, posted.files)
        asked = list(code_items(here.course, problem_set).values())
        code = _scripts(problem_set, submission)
        here.pool.check(student().pk, problem_set.id, version.key, asked, code)
        return "check"
    stored = submit_one(here.course, problem_set, submission, here.pool)
    # Code whose functions are all unchanged is not stored, but may hold other new lines.
    is_stored = stored.new or not page.code_parts
    with suppress(Refusal):  # the work is in, and must not be reported as refused
        drafts.change(posted.forget if is_stored else posted.save, posted.files)
    if page.code_parts:
        here.pool.drop_trial(student().pk)
    first = next((id for id in page.items if id in stored.numbers), item)
    if not stored.new:
        session["repeated"] = first
    return f"marks-{first}"


def _require_whole(page: AnswerPage, sent: Version, posted: Posted, form: Form) -> None:
    """Refuse an unreadable form, and ask before its blanks spend a limited attempt."""
    if form.refusal:
        raise Refusal(form.refusal)
    (own,) = (own for own in page.work.grade.items if own.item.id in page.items)
    blanks = [part.id for part in page.parts if part.id not in posted.version.values]
    # A form with no revision is a script's, which cannot be asked.
    should_ask = posted.seen and own.left and posted.version.key != sent.key
    if should_ask and not set(blanks) <= set(request.form.get("blanks", "").split()):
        form.blanks = blanks
        raise Refusal(_("Not sent yet. Sending spends an attempt, and these parts are blank:"))


def _scripts(problem_set: ProblemSet, submission: Submission) -> dict[str, bytes]:
    """The files that would run if this were sent."""
    parsed = sort_files(problem_set, submission)
    if not parsed.scripts:
        raise Refusal(joined("\n", parsed.faults or [_("There is no answer to send yet.")]))
    return {script: parsed.files[name] for name, script in parsed.scripts.items()}
