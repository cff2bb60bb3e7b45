"""Papers and their keys as two PDF files, printed a few at a time to keep memory flat."""

import multiprocessing
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, islice
from pathlib import Path

import pypdfium2

from exercises.library import Library
from exercises.text import Language
from grader.batching import chunks, look_ahead
from grader.export.pdf_worker import PrintablePage, print_batch
from grader.export.printed import printed_key, printed_paper
from grader.files import atomic_write
from grader.render.environment import STYLESHEET
from grader.render.paper import Paper

BATCH = 4
PDF_WORKERS = 2
"""Worker processes. They are few because each holds a WeasyPrint of its own in memory."""


def write_pdfs(
    papers: Iterable[Paper], library: Library, lang: Language, papers_path: Path, keys_path: Path
) -> None:
    """Write both files. In each, every paper has an even number of pages."""

    def batches() -> Iterator[list[PrintablePage]]:
        for batch in chunks(papers, BATCH):
            yield [printed_paper(paper, library, lang) for paper in batch]
            yield [printed_key(paper, library, lang) for paper in batch]

    with (
        atomic_write(papers_path) as papers_file,  # opened first, so a bad path fails early
        atomic_write(keys_path) as keys_file,
        pypdfium2.PdfDocument.new() as printed,
        pypdfium2.PdfDocument.new() as keys,
    ):
        for count, pdf in enumerate(_print(batches())):
            with pypdfium2.PdfDocument(pdf) as pages:
                (keys if count % 2 else printed).import_pages(pages)
        printed.save(papers_file)
        keys.save(keys_file)


def _print(batches: Iterator[list[PrintablePage]]) -> Iterator[bytes]:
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
