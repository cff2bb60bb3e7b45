"""Keeps the layouts of papers as they are printed: in the database, and for `layout.json`."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from grader.course.course import Course
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.printed_pages import paper_key, store_pages
from grader.files import atomic_write
from grader.paper_layout import Printing
from grader.render.paper import Paper


@dataclass
class LayoutRecorder:
    course: Course
    problem_set: ProblemSet
    _pages: int = 0
    _entries: list[str] = field(default_factory=list)

    def seed(self, paper: Paper) -> int:
        """From the paper's key as well as its code, which may be used again after an erasure."""
        names = self.problem_set.seed_name, paper.variant, self._key(paper)
        return self.course.seed("printed", *names)

    def record(self, printed: list[tuple[Paper, Printing]]) -> None:
        """Take the next papers of the PDF."""
        store_pages(self.course, [(self._key(paper), printing) for paper, printing in printed])
        for paper, printing in printed:
            for layout in printing.pages:
                self._pages += 1
                where = {"student": paper.student, "variant": paper.variant, "page": self._pages}
                self._entries += [
                    json.dumps(where | {"item": box.item, "part": box.part, "cells": box.cells})
                    for box in layout.boxes
                    if box.kind != "name"
                ]

    def write(self, path: Path) -> None:
        with atomic_write(path) as file:
            file.write(("[\n" + ",\n".join(self._entries) + "\n]\n").encode())

    def _key(self, paper: Paper) -> int:
        return paper_key(self.course, self.problem_set.id, paper.variant)
