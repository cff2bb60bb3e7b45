"""The pages of feedback that are handed back to a class."""

from collections.abc import Iterator, Sequence

from exercises.text import Language
from grader.course.course import Course
from grader.course.grades.results import class_feedback
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.policy import policy_for
from grader.course.problem_sets.scanned_pictures import load_picture, scanned_pages
from grader.render.images import embedded
from grader.render.pages import feedback_page
from grader.translation import staff_translator

_ = staff_translator("staff")


def feedback_pages(
    course: Course, problem_set: ProblemSet, students: Sequence[EnrolledStudent], lang: Language
) -> Iterator[tuple[str, bytes]]:
    """The id and the page of each student who sent work."""
    by_id = {student.id: student for student in students}
    for paper, result in class_feedback(course, problem_set, students):
        scanned = [
            (each.number, embedded(picture))
            for each in scanned_pages(course, problem_set.id, by_id[str(paper.student)])
            if (picture := load_picture(course, "page", each.pk))
        ]
        page = feedback_page(paper, result, course.library, lang, scanned)
        yield str(paper.student), page.encode(errors="replace")


def which_keys(
    problem_set: ProblemSet, students: Sequence[EnrolledStudent], written: Sequence[str]
) -> str:
    """Whether the pages of the students with the ids `written` have solutions, as a phrase."""
    policies = {student.id: policy_for(student, problem_set) for student in students}
    if not any(policy.released for policy in policies.values()):
        waits = any(policy.release_waits for policy in policies.values())
        why = _("wait for the last section") if waits else _("are not released")
        return _("without solutions, which {why}", why=why)
    if waiting := [id for id in written if not policies[id].released]:
        return _(
            "with solutions, except for {list}, whose own time is still running",
            list=", ".join(waiting),
        )
    return _("with solutions")
