"""Makes and writes each paper's folder, never over a file that somebody has edited."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from exercises.parts import Code
from exercises.tasks.starter import starter
from exercises.text import Language
from grader.course.course import Course, chunks
from grader.course.deliveries import digest
from grader.course.papers import issue, named_papers
from grader.course.roster import Enrolled
from grader.course.sets import ProblemSet, load_set
from grader.course.workers import LocalWorkers, outcome
from grader.lms.tables import replacing
from grader.render.pages import problem_page
from grader.render.paper import Paper
from grader.render.starters import answer_sheet

WORTH_WORKERS = 1_000
"""Below this many students, starting workers costs more than it saves."""
MAX_WORKERS = 3
"""Each holds a whole copy of the program, so more would pass our bound on memory."""
SHARE = 100
"""Students that a worker takes at a time."""


@dataclass(frozen=True)
class Handout:
    """The name of a paper's folder, and its files."""

    folder: str
    files: dict[str, bytes]


def handout(course: Course, paper: Paper, lang: Language) -> Handout:
    """What a student is given of a paper."""
    files = {name: text.encode() for name, text in _files(course, paper, lang)}
    return Handout(paper.student or f"variant-{paper.variant}", files)


def named_handouts(
    course: Course, problem_set: ProblemSet, students: Sequence[Enrolled], lang: Language
) -> Iterator[Handout]:
    """Each student's handout, issuing what they lack. A large class is shared among workers."""
    count = min(os.cpu_count() or 1, MAX_WORKERS)
    if len(students) < WORTH_WORKERS or count == 1:
        yield from _prepare(course, problem_set, students, lang)
        return
    in_flight: deque[Future[list[Handout]]] = deque()
    with LocalWorkers(count, warm=False) as workers:
        for share in chunks(students, SHARE):
            issue(course, problem_set, share, [])  # here, so that codes follow the roster's order
            in_flight.append(workers.submit(_share, course.folder, problem_set.id, share, lang))
            if len(in_flight) > count:
                yield from outcome(in_flight.popleft())
        while in_flight:
            yield from outcome(in_flight.popleft())


def _prepare(
    course: Course, problem_set: ProblemSet, students: Sequence[Enrolled], lang: Language
) -> Iterator[Handout]:
    return (handout(course, paper, lang) for paper in named_papers(course, problem_set, students))


def _share(folder: Path, set_id: str, students: list[Enrolled], lang: Language) -> list[Handout]:
    return list(_prepare(*_opened(folder, set_id), students, lang))


@cache
def _opened(folder: Path, set_id: str) -> tuple[Course, ProblemSet]:
    """A worker's own course, which stays open for as long as the worker lives."""
    course = Course(folder)
    return course, load_set(course, set_id)


def write_handouts(
    course: Course, set_id: str, handouts: Iterable[Handout], out: Path
) -> Iterator[Path]:
    """Write the folders, and give each edited file that was left as it is.

    The digests of all that we wrote for a set tell our own outdated files from edited ones.
    """
    log = course.folder / ".handouts" / set_id
    log.parent.mkdir(exist_ok=True)
    ours = set(log.read_text(encoding="ascii").split()) if log.exists() else set()
    with log.open("a", encoding="ascii") as additions:
        for each in handouts:
            for name, data in each.files.items():
                path = out / each.folder / name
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
