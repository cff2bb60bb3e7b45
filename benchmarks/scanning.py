"""Reading a stack of exams: `python -m benchmarks.scanning [--pages N] [--mnist FOLDER]`.

The real command prints an exam for ten students. Its pages are filled in again and again with
simulated handwriting, and become a copier's PDF and a folder of phone photos. A fresh process
reads each stack. An answer is accepted if it is read with confidence as the key.

The digits are from MNIST's test set, which the reader never saw: all 10,000 with --mnist, and
otherwise the 300 that the tests use.
"""

import multiprocessing
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from pathlib import Path
from random import Random

import click
from PIL import Image

from benchmarks import filled_pages
from benchmarks.commands import SET, make_course, peak_mb, treegrade
from benchmarks.filled_pages import Digits, Entry, Hand, Struck
from exercises.parts import Number, Part
from grader.course.course import Course
from grader.course.people.roster import enrolled
from grader.course.problem_sets.loading import load_set
from grader.course.problem_sets.printed_pages import find_page
from grader.course.problem_sets.variants import named_papers
from grader.scanning import Page, Picture, Reading, pictures, place, read_box
from grader.scanning.training.handwriting import read_mnist

EXAM = """\
title = "Exam"
delivery = "paper"
item = [
    { id = "q1", kind = "entropy" },
    { id = "q2", kind = "review", question = "pure-node" },
    { id = "q3", kind = "gain" },
    { id = "q4", kind = "gain" },
    { id = "q5", kind = "gain" },
]
"""
HABITS = {"right": 40, "wrong": 35, "struck": 12, "rewritten": 7, "blank": 6}
# The least and the most that each share may be.
TARGETS = {
    "pages placed": (0.99, 1),
    "pages taken for another": (0, 0),
    "right numbers accepted": (0.85, 1),
    "wrong numbers accepted": (0, 0.002),
    "struck numbers accepted": (0, 0.02),
}
TARGET_CPU, TARGET_MB = 0.5, 500

Readings = tuple[str, list[Reading]] | None
"""A page's QR text and its boxes, or None if it was not placed."""


@dataclass
class Writers:
    """Fills in pages, and remembers how each box was answered."""

    parts: dict[tuple[str, str, str], Part]
    hand: Hand
    pages: list[list[tuple[Entry, str, bool]]] = field(default_factory=list)

    def part(self, entry: Entry) -> Part:
        return self.parts[entry["student"], entry["item"], entry["part"]]

    def fill(self, pdf: Path, layout: list[Entry], count: int) -> Iterator[Image.Image]:
        for number in islice(cycle(sorted({entry["page"] for entry in layout})), count):
            self.hand.brazilian = self.hand.random.random() < 0.5
            self.hand.shade = self.hand.random.randint(20, 120)
            self.pages.append([])
            yield from filled_pages.filled(pdf, layout, self._answer, self.hand, [number])

    def _answer(self, entry: Entry) -> str | Struck:
        [habit] = self.hand.random.choices(list(HABITS), list(HABITS.values()))
        self.pages[-1].append((entry, habit, self.hand.brazilian))
        right = wrong = self.part(entry).answer.en
        while earns(self.part(entry), wrong):
            wrong = self._slip(entry, right)
        struck, rewritten = Struck(right), Struck(wrong, right)
        answers: dict[str, str | Struck] = {"right": right, "wrong": wrong, "blank": ""}
        return (answers | {"struck": struck, "rewritten": rewritten})[habit]

    def _slip(self, entry: Entry, right: str) -> str:
        """A wrong number differs in one digit only, which is the easiest to mistake for the key."""
        random = self.hand.random
        if entry["labels"]:
            return str(random.choice(entry["labels"]))
        at = random.choice([at for at, sign in enumerate(right) if sign.isdigit()])
        return f"{right[:at]}{random.randrange(10)}{right[at + 1 :]}"


def earns(part: Part, text: str) -> bool:
    if isinstance(part, Number) and text:
        return abs(float(text) - part.key) <= part.tolerance + 1e-9
    return text == part.answer.en


def read_stack(folder: Path, stack: Path) -> tuple[list[Readings], float, float]:
    """What each page says, the seconds of CPU, and this process's peak memory."""
    start = sum(os.times()[:4])  # with the program that draws a PDF
    pages: list[Readings] = []
    with Course(folder) as course:
        for picture in pictures(stack):
            page = place(picture) if isinstance(picture, Picture) else None
            if isinstance(page, Page) and (printed := find_page(course, page.qr_text)):
                page.jpeg()  # `scan` keeps it.
                boxes = [replace(read_box(page, box), picture=b"") for box in printed.layout.boxes]
                pages.append((page.qr_text, boxes))
            else:
                pages.append(None)
    return pages, sum(os.times()[:4]) - start, peak_mb(os.getpid())


def outcomes(writers: Writers, pages: list[Readings]) -> Iterator[tuple[str, bool]]:
    """Each thing that is counted, and whether it happened. A lost page's boxes are not accepted."""
    for written, page in zip(writers.pages, pages, strict=True):
        text, readings = page or ("", [])
        its_own = text == written[0][0]["qr_text"]
        yield "pages placed", its_own
        yield "pages taken for another", bool(page) and not its_own
        for index, (entry, habit, brazilian) in enumerate(written):
            read = readings[index] if its_own else Reading("", False, False, b"")
            accepted = read.confident and earns(writers.part(entry), read.text)
            kind = "choices" if entry["labels"] else "numbers"
            if habit == "blank":
                yield "empty boxes seen as blank", read.blank
                continue
            yield "written boxes seen as blank", read.blank
            yield f"{habit} {kind} accepted", accepted
            if (habit, kind) == ("right", "numbers") and brazilian:
                yield "right numbers accepted, Brazilian hands", accepted


def report(counts: Counter[tuple[str, bool]]) -> bool:
    """Print each share, and say whether all are on target."""
    met = True
    for name in sorted({name for name, _ in counts}):
        times, total = counts[name, True], counts[name, True] + counts[name, False]
        least, most = TARGETS.get(name, (0, 1))
        met &= (within := least <= times / total <= most)
        print(
            f"  {name:<41}{times / total:>7.2%}  {times} of {total}{'' if within else ': MISSED'}"
        )
    return met


def _digits(mnist: Path | None) -> Digits:
    if mnist is None:
        return filled_pages.read_digits(Path(__file__).parents[1] / "tests/data/digits.png")
    samples, labels = read_mnist(mnist, "t10k")
    return [samples[labels == digit] for digit in range(10)]


def _parts(folder: Path) -> dict[tuple[str, str, str], Part]:
    with Course(folder) as course:
        return {
            (str(paper.student), question.id, part.id): part
            for paper in named_papers(course, load_set(course, SET), enrolled(course))
            for question in paper.questions
            for part in question.problem.parts
        }


def _stack(way: str, pages: Iterator[Image.Image], random: Random, path: Path) -> Path:
    if way == "scans":
        return filled_pages.write_pdf((filled_pages.scanned(page, random) for page in pages), path)
    path.mkdir()
    for number, page in enumerate(pages):
        filled_pages.photographed(page, random).save(path / f"{number:05}.jpg", quality=80)
    return path


@click.command(help=__doc__)
@click.option("--pages", type=click.IntRange(1), default=60)
@click.option("--mnist", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", type=click.Choice(["scans", "photos"]))
@click.option("--seed", default=0)
def main(pages: int, mnist: Path | None, only: str | None, seed: int) -> None:
    """Print the figures; fail if one misses its target."""
    met = True
    with tempfile.TemporaryDirectory() as name:
        course, out = make_course(Path(name, "course"), EXAM, 10, "pt-BR"), Path(name, "exam")
        treegrade(course, "generate", SET, "--format=pdf", "--out", out)
        layout = filled_pages.layout_of(course, out)
        for way in [only] if only else ["scans", "photos"]:
            random = Random(f"{way} {seed}")
            writers = Writers(_parts(course), Hand(_digits(mnist), random))
            written = writers.fill(out / "papers.pdf", layout, pages)
            stack = _stack(way, written, random, Path(name, way))
            with multiprocessing.get_context("spawn").Pool(1) as fresh:
                read, cpu, mb = fresh.apply(read_stack, (course, stack))
            print(f"{way}: {cpu / pages:.2f} s of CPU a page, {mb:.0f} MB", end=" ")
            print(f"(targets: under {TARGET_CPU} s and {TARGET_MB} MB)")
            met &= report(Counter(outcomes(writers, read)))
            met &= cpu / pages < TARGET_CPU and mb < TARGET_MB
    sys.exit(not met)


if __name__ == "__main__":
    main()
