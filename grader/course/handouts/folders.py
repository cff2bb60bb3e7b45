"""Makes and writes each paper's folder, never over a file that somebody has edited."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from exercises.tasks.starter import starter
from exercises.text import Language
from grader.batching import chunks, look_ahead
from grader.course.autograding.executors import outcome
from grader.course.autograding.local_workers import LocalWorkers
from grader.course.course import Course
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.code_items import code_items
from grader.course.problem_sets.loading import ProblemSet, load_set
from grader.course.problem_sets.variants import issue, named_papers
from grader.file_names import any_length, local_name
from grader.files import atomic_write, digest
from grader.marking.code.marker import CodeItem
from grader.render.answer_sheet import answer_sheet
from grader.render.pages import problem_page
from grader.render.paper import Paper
from grader.render.self_check import self_check_source

WORTH_WORKERS = 1_000
"""Below this many students, starting workers costs more than it saves."""
MAX_WORKERS = 3
"""Each worker loads the whole program, so more would use too much memory."""
SHARE = 100
"""Students that a worker takes at a time."""


@dataclass(frozen=True)
class Handout:
    folder: str
    files: dict[str, bytes]


@dataclass(frozen=True)
class HandoutMaker:
    course: Course
    problem_set: ProblemSet
    lang: Language
    as_notebook: bool = False

    def handout(self, paper: Paper) -> Handout:
        files = {name: text.encode() for name, text in self._files(paper)}
        return Handout(paper.student or f"variant-{paper.variant}", files)

    def _files(self, paper: Paper) -> Iterator[tuple[str, str]]:
        own, library = self.problem_set.starter, self.course.library
        is_typed = any(not item.is_code for item in self.problem_set.items)
        if is_typed or not self.as_notebook:
            yield "problems.html", problem_page(paper, library, self.lang)
        if is_typed:
            yield "answers.txt", answer_sheet(paper, self.lang)
        if self._code and (self.as_notebook or (own and own.is_notebook)):
            from grader.render.notebook import notebook  # nbformat is slow to import

            yield f"{paper.set}.ipynb", notebook(paper, self._code, own, library, self.lang)
        elif self._code:
            yield "solution.py", self._script

    @cached_property
    def _code(self) -> dict[str, CodeItem]:
        return code_items(self.course, self.problem_set)

    @cached_property
    def _script(self) -> str:
        if own := self.problem_set.starter:
            return f"{own.code.rstrip()}\n\n\n{self_check_source(self._code, self.lang)}\n"
        return starter([asked.part for asked in self._code.values()], self.lang)


def named_handouts(maker: HandoutMaker, students: Sequence[EnrolledStudent]) -> Iterator[Handout]:
    """Each student's handout, issuing any missing problems. A large class uses several workers."""
    course, problem_set = maker.course, maker.problem_set
    count = min(os.cpu_count() or 1, MAX_WORKERS)
    if len(students) < WORTH_WORKERS or count == 1:
        yield from _prepare(maker, students)
        return
    maker_args = course.folder, problem_set.id, maker.lang, maker.as_notebook
    with LocalWorkers(count, warm=False) as workers:

        def start(share: list[EnrolledStudent]) -> Future[list[Handout]]:
            issue(course, problem_set, share, [])  # here, so variant codes follow roster order
            return workers.submit(_prepare_on_worker, maker_args, share)

        for future in look_ahead(map(start, chunks(students, SHARE)), count):
            yield from outcome(future)


def _prepare(maker: HandoutMaker, students: Sequence[EnrolledStudent]) -> Iterator[Handout]:
    return map(maker.handout, named_papers(maker.course, maker.problem_set, students))


def _prepare_on_worker(
    maker_args: tuple[Path, str, Language, bool], students: list[EnrolledStudent]
) -> list[Handout]:
    return list(_prepare(_worker_maker(*maker_args), students))


@cache
def _worker_maker(folder: Path, set_id: str, lang: Language, as_notebook: bool) -> HandoutMaker:
    """A worker process's own HandoutMaker, whose course stays open until the worker exits."""
    course = Course(folder)
    return HandoutMaker(course, load_set(course, set_id), lang, as_notebook)


def write_handouts(
    course: Course, set_id: str, handouts: Iterable[Handout], out: Path
) -> Iterator[Path]:
    """Write the folders, and yield each file that was skipped because somebody edited it.

    A log of the hashes of all files written for the set tells an outdated file from an edited one.
    """
    log = course.folder / ".handouts" / set_id
    log.parent.mkdir(exist_ok=True)
    ours = set(log.read_text(encoding="ascii").split()) if log.exists() else set()
    with log.open("a", encoding="ascii") as additions:
        for each in handouts:
            for name, data in each.files.items():
                path = any_length(out / local_name(each.folder) / name)
                old, new = digest(path.read_bytes()) if path.exists() else None, digest(data)
                if new not in ours:
                    ours.add(new)
                    print(new, file=additions)
                if old is not None and old not in ours:
                    yield path
                elif old != new:
                    with atomic_write(path) as file:
                        file.write(data)
