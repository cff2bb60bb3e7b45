"""The page that lists the students and the staff, and imports a roster."""

from flask import Blueprint, request

from exercises.refusal import Refusal
from grader.course.people.roster import enrol
from grader.course.people.staff import list_staff
from grader.lms.roster import read_roster
from grader.translation import staff_translator
from grader.web.instructor.frame import STUDENTS_A_PAGE, paged, render_page
from grader.web.site import course_site
from grader.web.staff_scope import visible_students
from grader.web.uploads import uploads

_ = staff_translator("staff")

views = Blueprint("roster", __name__, url_prefix="/instructor/roster")


@views.get("")
def page(**outcome: object) -> str:
    staff = [member for member in list_staff(course_site().course) if not member.revoked]
    students = paged(visible_students(), STUDENTS_A_PAGE)
    return render_page("roster", page=students, staff=staff, typed=request.form, outcome=outcome)


@views.post("")
def upload() -> tuple[str, int]:
    typed = {key: text for key, value in request.form.items() if (text := value.strip())}
    headers: dict[str, str] = {key: typed[key] for key in ("id", "name", "email") if key in typed}
    try:
        if not (files := uploads("roster")):
            raise Refusal(_("Choose the table of students."))
        staff = [member.email for member in list_staff(course_site().course) if not member.revoked]
        with files["roster"].saved() as path:
            roster = read_roster(path, headers, typed.get("section"), staff)
        changes = enrol(course_site().course, roster.students)
    except Refusal as refusal:
        return page(refusal=refusal), 422
    return page(changes=changes, notices=(*roster.notices, *changes.notices)), 200
