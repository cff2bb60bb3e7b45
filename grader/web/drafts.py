"""Connects the answer form of a set's page to its draft: what it shows, and what was posted."""

import json
import re
import secrets
from dataclasses import dataclass, field, replace

from flask import abort, request

from exercises.parts import Code, Part
from exercises.tasks.starter import starter
from exercises.text import LANGUAGES, Language
from grader.course.grades.student_progress import StudentProgress
from grader.course.submissions.draft_store import CODE_PAGE, DraftStore, sent_code, uploaded
from grader.course.submissions.drafts import Draft, Files, Seen, Version
from grader.web.access import student
from grader.web.forms import Form, filled_form, posted_code, raw_uploads
from grader.web.limits import DRAFT_BYTES
from grader.web.pages import language
from grader.web.site import course_site


@dataclass(frozen=True)
class AnswerPage:
    """A page of a set: one typed item, or all the code items."""

    work: StudentProgress
    items: list[str]

    @property
    def parts(self) -> list[Part]:
        return [part for id in self.items for part in self.work.issued.problems[id].parts]

    @property
    def code_parts(self) -> list[Code]:
        return [part for part in self.parts if isinstance(part, Code)]

    def starter(self, lang: Language) -> str:
        own = self.work.problem_set.starter
        return own.code if own else starter(self.code_parts, lang)

    def drafts(self) -> DraftStore:
        course, answers = course_site().course, self.work.grade.record.answers
        own = (answer for id in self.items for answer in answers.get(id, ()))
        last, sent = max(own, key=lambda answer: answer.pk, default=None), Version()
        if last and self.code_parts:
            sent = sent_code(course, last.attempt)
        elif last and last.typed:
            sent = _typed(filled_form(self.parts, json.loads(last.typed)).values)
        name = CODE_PAGE if self.code_parts else self.items[0]
        empty = Draft(last.pk if last else 0, sent)
        return DraftStore(course, student().pk, self.work.problem_set.id, name, empty)

    def form(self, version: Version) -> Form:
        if self.code_parts and version.is_blank:
            return Form(code=self.starter(language()))
        return Form(dict(version.values), version.code)


@dataclass(frozen=True)
class Posted:
    """What a posted form holds."""

    seen: Seen | None
    version: Version
    files: Files = field(default_factory=dict)
    """Newly chosen files, which are the answer in place of the editor's text."""
    replaced: Version | None = None
    """That text, if it was the student's own typing."""

    def save(self, draft: Draft) -> Draft:
        size = len(json.dumps([self.version.values, self.version.code], ensure_ascii=False))
        if size > DRAFT_BYTES:
            return draft
        return draft.saving(self.version, self.seen).setting_aside(self.replaced)

    def forget(self, draft: Draft) -> Draft:
        return draft.after_sending(self.version, self.seen).setting_aside(self.replaced)

    def with_chosen_files(self) -> "Posted":
        """This form with the files in its picker, if any. Refuses files that hold no code."""
        if not (files := raw_uploads()):
            return self
        replaced = None if self.version.files else self.version
        return Posted(self.seen, uploaded(posted_code()), files, replaced)


def read_posted(page: AnswerPage, draft: Draft, *, typing: bool = False) -> Posted:
    """The posted fields or editor. With `typing`, the tab may save again without a reload."""
    seen = _seen()
    if not page.code_parts:
        version = _typed({p.id: request.form.getlist(f"part-{p.id}") for p in page.parts})
    else:
        code = _with_plain_line_ends(request.form.get("code", ""))
        if any(code.strip() == page.starter(lang).strip() for lang in LANGUAGES):
            code = ""
        known = (each.upload for each in (draft.shown, draft.sent, *draft.aside) if each.upload)
        # Files count only if this form listed them. A script's form lists none, and gets the last.
        key = request.form.get("upload")
        version = Version({}, code, next((x for x in known if key in (None, x.key)), None))
    if typing and seen and seen.tabs:
        version = replace(version, tab=seen.tabs[-1])
    return Posted(seen, version)


def hidden_fields(draft: Draft) -> dict[str, str]:
    """The fields by which a form tells what it has seen, as `read_posted` reads them."""
    return {
        "revision": f"{draft.revision}.{draft.answer}",
        "tab": secrets.token_hex(8),
        "upload": draft.shown.files.key if draft.shown.files else "",
    }


def _seen() -> Seen | None:
    if "revision" not in request.form:
        return None
    match = re.fullmatch(r"(-?[0-9]{1,10})\.(-?[0-9]{1,10})", request.form["revision"])
    tabs = re.findall(r"\w{1,32}", request.form.get("tab", "")[-200:])
    return Seen(int(match[1]), int(match[2]), tabs) if match else abort(400)


def _typed(values: dict[str, list[str]]) -> Version:
    given = {id: texts for id, texts in values.items() if "".join(texts).strip()}
    return Version({id: list(map(_with_plain_line_ends, texts)) for id, texts in given.items()})


def _with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n")
