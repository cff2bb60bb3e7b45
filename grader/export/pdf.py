"""Papers and their keys as two PDF files, printed a few at a time to keep memory flat."""

import multiprocessing
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, islice
from pathlib import Path

import pypdfium2

from grader.batching import chunks, look_ahead
from grader.export.pdf_worker import PrintablePaper, print_batch
from grader.export.printed import Stationery, printed_key, printed_paper
from grader.files import atomic_write
from grader.paper_layout import Printing
from grader.render.environment import STYLESHEET
from grader.render.paper import Paper

BATCH = 8
PDF_WORKERS = 2
"""Worker processes. They are few because each holds a layout engine and its fonts in memory."""


def write_pdfs(
    papers: Iterable[Paper],
    stationery: Stationery,
    papers_path: Path,
    keys_path: Path,
    seed: Callable[[Paper], int],
    record: Callable[[list[tuple[Paper, Printing]]], None],
) -> None:
    """Write both files. In each, every paper has an even number of pages.

    `seed` gives the secret from which a paper's QR codes are made. `record` gets the layouts, a few
    at a time and in order, and has had them all before either file appears.
    """
    in_press: deque[list[Paper]] = deque()

    def batches() -> Iterator[list[PrintablePaper]]:
        for batch in chunks(papers, BATCH):
            in_press.append(batch)
            yield [printed_paper(paper, stationery, seed(paper)) for paper in batch]
            yield [printed_key(paper, stationery) for paper in batch]

    with (
        atomic_write(papers_path) as papers_file,  # opened first, so a bad path fails early
        atomic_write(keys_path) as keys_file,
        pypdfium2.PdfDocument.new() as printed,
        pypdfium2.PdfDocument.new() as keys,
    ):
        for count, (pdf, printings) in enumerate(_print(batches())):
            with pypdfium2.PdfDocument(pdf) as pages:
                (keys if count % 2 else printed).import_pages(pages)
            if count % 2 == 0:
                record(list(zip(in_press.popleft(), printings, strict=True)))
        printed.save(papers_file)
        keys.save(keys_file)


def _print(batches: Iterator[list[PrintablePaper]]) -> Iterator[tuple[bytes, list[Printing]]]:
    """Yield each batch's PDF in order. A small job runs here: starting workers takes longer."""
    sheets = STYLESHEET, Path(__file__).with_name("print.css")
    css = "\n".join(path.read_text(encoding="utf-8") for path in sheets)
    first = list(islice(batches, 3))
    if len(first) < 3:
        yield from (print_batch(batch, css) for batch in first)
        return
    with ProcessPoolExecutor(PDF_WORKERS, multiprocessing.get_context("spawn")) as workers:
        started = (workers.submit(print_batch, batch, css) for batch in chain(first, batches))
        yield from (future.result() for future in look_ahead(started, 2 * PDF_WORKERS))
