"""What the site's templates need in order to show pictures of scanned papers."""

from exercises.parts import Tree
from exercises.text import Language
from grader.course.adjustments.manual_grading import AnswerGroup
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets import scanned_pictures
from grader.course.problem_sets.scanned_pictures import ScannedPage
from grader.marking.on_paper import is_on_paper
from grader.marking.typed import mark_typed
from grader.web.images import scan_address as address
from grader.web.site import course_site

__all__ = ["address", "drawn", "exist", "pages", "valid_tree"]


def pages(set_id: str, student: EnrolledStudent, *, with_void: bool = False) -> list[ScannedPage]:
    course = course_site().course
    return scanned_pictures.scanned_pages(course, set_id, student, with_void=with_void)


def drawn(group: AnswerGroup, part_id: str) -> list[str]:
    """The addresses of an answer's pictures. A typed answer has none."""
    if not is_on_paper(group.text):
        return []
    found = scanned_pictures.drawn_box(course_site().course, group.answers[0], part_id)
    if found is None:
        return []
    key, has_second = found
    return [address("box", key), *([address("second", key)] if has_second else [])]


def valid_tree(part: Tree, lang: Language) -> object:
    """The outline of one right tree for a student's own table, or None if it is too large."""
    [mark] = mark_typed([part], {part.id: part.answer.en})
    return mark.detail.get("outline", {}).get(lang)


def exist(set_id: str) -> bool:
    return scanned_pictures.has_scans(course_site().course, set_id)
