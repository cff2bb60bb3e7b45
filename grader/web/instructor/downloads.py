"""The page that makes a set's feedback and handouts, as `feedback` and `generate` do."""

import io
import tempfile
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from flask import Blueprint, abort, request
from werkzeug import Response

from exercises.refusal import Refusal
from exercises.text import Language
from grader.course.course import Course
from grader.course.grades.gradebook import work_sources
from grader.course.handouts.exports import print_papers
from grader.course.handouts.feedback import feedback_pages, which_keys
from grader.course.handouts.folders import HandoutMaker, named_handouts
from grader.course.people.roster import EnrolledStudent
from grader.course.people.teams import one_of_each
from grader.course.problem_sets.code_items import starter_gaps
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.variants import named_papers
from grader.file_names import portable_name
from grader.lms.moodle import write_feedback_zip
from grader.translation import staff_translator
from grader.web.instructor.frame import any_set, render_page
from grader.web.instructor.tasks import start_task
from grader.web.site import course_site
from grader.web.staff_scope import shown_students
from grader.web.staff_tasks import Outcome, Task
from grader.web.uploads import Upload, uploads

_ = staff_translator("staff")

views = Blueprint("downloads", __name__, url_prefix="/instructor/sets/<name>")

MAX_STUDENTS = 500
"""A download is held in memory until it is fetched."""


@dataclass(frozen=True)
class Download:
    """What to make, and for whom. Each public method is the work of a task."""

    course: Course
    problem_set: ProblemSet
    students: Sequence[EnrolledStudent]
    lang: Language
    files: Mapping[str, Upload]

    def feedback(self, task: Task) -> Outcome:
        made = feedback_pages(self.course, self.problem_set, self.students, self.lang)
        pages = dict(task.counting(made, len(self.students)))
        if not pages:
            raise Refusal(_("None of these students has sent work, so there is no feedback yet."))
        keys = which_keys(self.problem_set, self.students, list(pages))
        notices = [_("Pages of feedback: {count}, {keys}.", count=len(pages), keys=keys)]
        if "worksheet" not in self.files:
            content = _zip((f"{student}.html", page) for student, page in pages.items())
            return self._outcome("feedback", content, notices)
        with self.files["worksheet"].saved() as sheet:
            out = sheet.with_name(f"{sheet.name}.zip")
            sources = work_sources(self.course, self.problem_set, self.students)
            notices += write_feedback_zip(out, sheet, self.students, pages.items(), sources=sources)
            return self._outcome("feedback", out.read_bytes(), notices)

    def folders(self, task: Task, as_notebook: bool = False) -> Outcome:
        maker = HandoutMaker(self.course, self.problem_set, self.lang, as_notebook)
        handouts = task.counting(named_handouts(maker, self.students), len(self.students))
        files = ((f"{h.folder}/{name}", data) for h in handouts for name, data in h.files.items())
        return self._outcome("handouts", _zip(files), starter_gaps(self.problem_set))

    def notebooks(self, task: Task) -> Outcome:
        if not any(item.is_code for item in self.problem_set.items):
            raise Refusal(
                _("{set} has no code items to put in a notebook.", set=self.problem_set.id)
            )
        return self.folders(task, as_notebook=True)

    def papers(self, task: Task) -> Outcome:
        course, problem_set = self.course, self.problem_set
        students = one_of_each(problem_set.teams, self.students)
        papers = task.counting(named_papers(course, problem_set, students), len(students))
        with tempfile.TemporaryDirectory(prefix="treegrade-") as folder:
            out, author = Path(folder), task.owner.name
            printed = print_papers(course, problem_set, students, papers, out, self.lang, author)
            content = _zip((path.name, path.read_bytes()) for path in sorted(out.iterdir()))
        return self._outcome("papers", content, printed.notices)

    def _outcome(self, what: str, content: bytes, notices: Iterable[str]) -> Outcome:
        return Outcome(notices=list(notices), file=(f"{self.problem_set.id}-{what}.zip", content))


@views.get("/downloads")
def page(name: str, refusal: Refusal | None = None) -> str:
    problem_set = any_set(name)
    count = len(shown_students(problem_set))
    return render_page("downloads", problem_set=problem_set, count=count, refusal=refusal)


@views.post("/feedback")
def feedback(name: str) -> Response | tuple[str, int]:
    return _start(name, "feedback")


@views.post("/handouts")
def handouts(name: str) -> Response | tuple[str, int]:
    format = request.form.get("format", "folders")
    return _start(name, format if format in ("folders", "notebooks", "papers") else abort(400))


def _start(name: str, method: str) -> Response | tuple[str, int]:
    here, problem_set = course_site(), any_set(name)
    students = shown_students(problem_set)
    try:
        if not students:
            raise Refusal(_("No student here gets this set."))
        if len(students) > MAX_STUDENTS:
            raise Refusal(
                _(
                    "The site makes files for up to {max_students} students at once. Pick a "
                    "section, or use `treegrade feedback` or `treegrade generate`.",
                    max_students=MAX_STUDENTS,
                )
            )
        download = Download(here.course, problem_set, students, here.language, uploads("worksheet"))
        return start_task(name, "made", getattr(download, method))
    except Refusal as refusal:
        return page(name, refusal), 422


def _zip(files: Iterable[tuple[str, bytes]]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files:
            archive.writestr("/".join(map(portable_name, name.split("/"))), content)
    return buffer.getvalue()
