"""The page that lists a set's teams, and takes a table of them."""

from flask import Blueprint

from exercises.refusal import Refusal
from grader.course.people.teams import each_team, load_teams
from grader.course.problem_sets.team_changes import TeamChanges, import_teams
from grader.translation import staff_translator
from grader.web.access import author
from grader.web.instructor.frame import any_set, render_page
from grader.web.site import course_site
from grader.web.staff_scope import shown_students
from grader.web.uploads import uploads

_ = staff_translator("staff")

views = Blueprint("teams", __name__, url_prefix="/instructor/sets/<name>/teams")


@views.get("")
def page(name: str, refusal: Refusal | None = None, changes: TeamChanges | None = None) -> str:
    problem_set = any_set(name)
    students = shown_students(problem_set)
    with course_site().course.reading() as connection:
        teams = load_teams(connection, problem_set.id)
    return render_page(
        "teams",
        problem_set=problem_set,
        teams=each_team({s.pk: teams[s.pk] for s in students if s.pk in teams}),
        alone=[student for student in students if student.pk not in teams],
        shown={student.pk for student in students},
        refusal=refusal,
        changes=changes,
    )


@views.post("")
def upload(name: str) -> tuple[str, int]:
    problem_set = any_set(name)
    if not (table := uploads("table").get("table")):
        return page(name, Refusal(_("Choose the table of teams first."))), 422
    try:
        with table.saved() as path:
            changes = import_teams(course_site().course, problem_set, path, author=author())
    except Refusal as refusal:
        return page(name, refusal), 422
    return page(name, changes=changes), 200
