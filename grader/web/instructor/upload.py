"""The page that grades an LMS's download or a class table, as `grade` does."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from flask import Blueprint, request
from werkzeug import Response

from exercises.refusal import Refusal
from grader.clock import read_time
from grader.course.adjustments.moodle_extensions import take_extensions
from grader.course.autograding.executors import one_worker_of
from grader.course.problem_sets.loading import load_set
from grader.course.submissions.batch import grade_batch
from grader.course.submissions.batch_sources import open_source
from grader.course.submissions.batch_summary import summarise
from grader.course.submissions.imports import RunningImport
from grader.lms.models import ImportIssue
from grader.translation import staff_translator
from grader.web.instructor.frame import any_set, render_page
from grader.web.instructor.tasks import start_task
from grader.web.site import CourseSite, course_site
from grader.web.staff_tasks import Outcome, Task
from grader.web.uploads import Upload, on_disk, uploads

_ = staff_translator("staff")

views = Blueprint("upload", __name__, url_prefix="/instructor/sets/<name>/upload")


@dataclass(frozen=True)
class Grading:
    """An upload, and how to grade it."""

    site: CourseSite
    files: Mapping[str, Upload]
    at: datetime | None
    dry_run: bool

    def __call__(self, task: Task) -> Outcome:
        real, label = self.site.course, self.files["work"].name
        problem_set, attention = load_set(real, task.set_id), list[ImportIssue]()
        with (
            on_disk(self.files) as paths,
            real.scratch_copy() if self.dry_run else nullcontext(real) as course,
            open_source(
                course,
                problem_set,
                paths["work"],
                at=self.at,
                worksheet=paths.get("worksheet"),
                mapping=paths.get("map"),
            ) as source,
            one_worker_of(self.site.pool.runner) as runner,
        ):
            author = task.owner.name
            problem_set, notices = take_extensions(course, problem_set, source.extensions, author)
            batch = RunningImport(
                problem_set.id, Path(label), self.at, author=author, uploaded=True
            )
            graded = grade_batch(course, problem_set, batch, source.entries, runner, attention)
            summary = summarise(task.counting(graded, source.count))
        number = None if self.dry_run else batch.number
        return Outcome(
            {"label": label, "summary": summary, "attention": attention, "number": number},
            notices=notices,
            follow_up=replace(self, dry_run=False) if self.dry_run else None,
        )


@views.get("")
def page(name: str, refusal: Refusal | None = None) -> str:
    return render_page("upload", problem_set=any_set(name), refusal=refusal, typed=request.form)


@views.post("")
def grade(name: str) -> Response | tuple[str, int]:
    here, files, at = course_site(), uploads("work", "worksheet", "map"), request.form.get("at")
    try:
        if "work" not in files:
            raise Refusal(_("Choose the zip or the table to grade."))
        time = read_time(at, here.course.zone) if at else None
        work = Grading(here, files, time, dry_run="dry-run" in request.form)
        return start_task(any_set(name).id, "graded", work)
    except Refusal as refusal:
        return page(name, refusal), 422
