"""A student's problem sheet and feedback, each one self-contained page."""

from collections.abc import Sequence
from functools import partial

from exercises.library import Library
from exercises.text import Language
from grader.marking.results import Result
from grader.render.environment import environment
from grader.render.images import with_images
from grader.render.paper import Paper
from grader.render.problems import block


def problem_page(paper: Paper, library: Library, lang: Language) -> str:
    """The page of problems, which holds no answer key."""
    return _page("problems.html", paper, library, lang)


def feedback_page(
    paper: Paper,
    result: Result,
    library: Library,
    lang: Language,
    scanned: Sequence[tuple[int, str]] = (),
) -> str:
    """Each problem with its marks and, once they are released, its key and worked solution.

    `scanned` has the number and the picture's address of each page of the student's paper.
    """
    return _page("feedback.html", paper, library, lang, result=result, scanned=scanned)


def _page(name: str, paper: Paper, library: Library, lang: Language, **more: object) -> str:
    text_of = partial(block, library=library, lang=lang)
    template = environment(lang).get_template(name)
    html = template.render(paper=paper, library=library, text_of=text_of, **more)
    return with_images(html, library.folder)
