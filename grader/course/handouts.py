"""Writes each paper's folder, never over a file that somebody has edited."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from exercises.parts import Code
from exercises.tasks.starter import starter
from exercises.text import Language
from grader.course.course import Course
from grader.course.deliveries import digest
from grader.lms.tables import replacing
from grader.render.pages import problem_page
from grader.render.paper import Paper
from grader.render.starters import answer_sheet


def write_handouts(
    course: Course, set_id: str, papers: Iterable[Paper], out: Path, lang: Language
) -> Iterator[Path]:
    """Write the folders, and give each edited file that was left as it is.

    The digests of all that we wrote for a set tell our own outdated files from edited ones.
    """
    log = course.folder / ".handouts" / set_id
    log.parent.mkdir(exist_ok=True)
    ours = set(log.read_text(encoding="ascii").split()) if log.exists() else set()
    with log.open("a", encoding="ascii") as additions:
        for paper in papers:
            folder = out / (paper.student or f"variant-{paper.variant}")
            for name, text in _files(course, paper, lang):
                path, data = folder / name, text.encode()
                old, new = digest(path.read_bytes()) if path.exists() else None, digest(data)
                if new not in ours:
                    ours.add(new)
                    print(new, file=additions)
                if old is not None and old not in ours:
                    yield path
                elif old != new:
                    with replacing(path) as file:
                        file.write(data)


def _files(course: Course, paper: Paper, lang: Language) -> Iterator[tuple[str, str]]:
    parts = [part for question in paper.questions for part in question.problem.parts]
    code = [part for part in parts if isinstance(part, Code)]
    yield "problems.html", problem_page(paper, course.library, lang)
    if len(code) < len(parts):
        yield "answers.txt", answer_sheet(paper, lang)
    if code:
        yield "solution.py", starter(code, lang)
