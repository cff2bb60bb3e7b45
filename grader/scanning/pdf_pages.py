"""Draws a PDF's pages in a program of its own, since PDFium cannot be stopped from within.

This file is also that program. It imports nothing of ours, so that it starts quickly.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal

import pypdfium2
from PIL import Image

Drawn = Image.Image | Literal["damaged", "too fine", "too slow"]

_OUT_OF_TIME = 99
"""The program's exit status."""


def draw_pages(
    path: Path, first: int, *, long_side: int, pixels: int, seconds: float
) -> Generator[int | Drawn, None, None]:
    """The number of pages, and then each page from index `first` on, until the caller stops.

    A step that takes more than `seconds`, or crashes, is the last one given.
    """
    command = [sys.executable, "-P", __file__, *map(str, (path, first, long_side, pixels, seconds))]
    silent = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=silent, stdout=subprocess.PIPE, stderr=silent) as program:
        assert program.stdout
        try:
            while True:
                yield pickle.load(program.stdout)
        except (EOFError, pickle.UnpicklingError):
            if status := program.wait():
                yield "too slow" if status == _OUT_OF_TIME else "damaged"
        finally:
            program.kill()


def _main(path: str, first: int, long_side: int, pixels: int, seconds: float) -> None:
    with _limited_to(seconds), closing(pypdfium2.PdfDocument(path)) as pdf:
        count = len(pdf)
    _send(count)
    for index in range(first, count):
        with _limited_to(seconds):
            page = _draw(path, index, long_side, pixels)
        _send(page)


@contextmanager
def _limited_to(seconds: float) -> Iterator[None]:
    """The program ends itself, so it cannot outlive a caller that was killed."""
    timer = threading.Timer(seconds, os._exit, [_OUT_OF_TIME])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _draw(path: str, index: int, long_side: int, pixels: int) -> Drawn:
    """Opens the file anew, because an open document keeps every picture that it has shown."""
    try:
        with closing(pypdfium2.PdfDocument(path)) as pdf:
            page = pdf[index]
            for embedded in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]):
                wide, high = embedded.get_px_size()
                if wide * high > pixels:
                    return "too fine"
            with closing(page.render(long_side / max(page.get_size()), grayscale=True)) as bitmap:
                picture: Image.Image = bitmap.to_pil().convert("L")
                return picture
    except (pypdfium2.PdfiumError, ValueError):
        return "damaged"


def _send(value: int | Drawn) -> None:
    pickle.dump(value, sys.stdout.buffer)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    _main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4]), float(sys.argv[5]))
