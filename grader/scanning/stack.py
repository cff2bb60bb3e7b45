"""The pages of a PDF, a picture, a folder or a zip, one grey picture at a time."""

import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path, PurePath

from PIL import Image, UnidentifiedImageError

from exercises.text import grouped, plain
from grader.file_names import is_litter
from grader.scanning.pdf_pages import Drawn, draw_pages
from grader.translation import staff_translator

_ = staff_translator("scans")

FILE_BYTES = 2_000_000_000
"""Of one file, and of all that a zip unpacks to."""
PAGES = 5_000
PIXELS = 52_000_000
"""Of one picture, alone or in a PDF. An A4 page at 600 dpi has 35 million."""
PAGE_SECONDS = 30
"""To draw one page of a PDF. A scanned page takes a fraction of a second."""
SLOW_PAGES = 3
"""The rest of a PDF is given up once this many of its pages have run out of time."""
LONG_SIDE = 2_400
"""Pictures are reduced to this many pixels, which is 205 dpi for a page that fills them."""

_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP")
_TOO_LARGE = _("It is larger than {size} GB. Split it.", size=plain(FILE_BYTES / 1e9))
_TOO_FINE = _(
    "It has more than {count} million pixels. Scan at 200 or 300 dpi.", count=plain(PIXELS / 1e6)
)
# Pillow and zipfile report damage through all of these.
_DAMAGE = (
    OSError,
    ValueError,
    EOFError,
    SyntaxError,
    RuntimeError,
    TypeError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)


@dataclass(frozen=True)
class Picture:
    """`where` is its place for a message, such as "stack.pdf, page 3"."""

    where: str
    image: Image.Image


@dataclass(frozen=True)
class Fault:
    """A file or a page that cannot be used, and why, in whole sentences."""

    where: str
    reason: str


def pictures(path: Path, name: str | None = None) -> Iterator[Picture | Fault]:
    """Every page under `path`, which messages call `name`. A bad one does not stop the rest."""
    name = name or path.name or str(path)
    seen = 0
    for seen, found in enumerate(_folder(path, name) if path.is_dir() else _file(path, name), 1):
        if seen > PAGES:
            why = _("It has more than {count} pages. The rest were not read.", count=grouped(PAGES))
            yield Fault(name, why)
            return
        yield found
    if not seen:
        yield Fault(name, _("It holds no pages."))


def _page_of(name: str, index: int) -> str:
    return _("{file}, page {number}", file=name, number=index + 1)


def _is_litter(path: PurePath) -> bool:
    return any(is_litter(part) or (part[0] == "." and part != "..") for part in path.parts)


def _folder(folder: Path, name: str) -> Iterator[Picture | Fault]:
    for path in sorted(folder.rglob("*")):
        inside = path.relative_to(folder)
        if path.is_file() and not _is_litter(inside):
            yield from _file(path, f"{name}/{inside.as_posix()}")


def _file(path: Path, name: str, *, zipped: bool = False) -> Iterator[Picture | Fault]:
    try:
        with path.open("rb") as file:
            start = file.read(1024)
        if path.stat().st_size > FILE_BYTES:
            yield Fault(name, _TOO_LARGE)
        elif start.startswith(b"PK") and zipped:
            yield Fault(name, _("It is a zip in a zip. Unpack it."))
        elif start.startswith(b"PK"):
            yield from _zip(path, name)
        elif b"%PDF-" in start:
            yield from _pdf(path, name)
        else:
            yield from _frames(path, name)
    except UnidentifiedImageError:
        yield Fault(name, _("It is not a PDF, a zip, or a JPEG, PNG, TIFF, WebP or BMP picture."))
    except Image.DecompressionBombError:
        yield Fault(name, _TOO_FINE)
    except _DAMAGE as error:
        yield Fault(name, _cannot_read(getattr(error, "strerror", None)))


def _zip(path: Path, name: str) -> Iterator[Picture | Fault]:
    with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as scratch:
        entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
        if sum(entry.file_size for entry in entries) > FILE_BYTES:
            yield Fault(name, _TOO_LARGE)
            return
        copy = Path(scratch, "entry")
        for entry in entries:
            if entry.is_dir() or _is_litter(PurePath(entry.filename)):
                continue
            where = f"{name}/{entry.filename}"
            try:
                with archive.open(entry) as packed, copy.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
            except _DAMAGE:
                yield Fault(where, _("It cannot be unpacked: it is damaged, or has a password."))
            else:
                yield from _file(copy, where, zipped=True)


def _pdf(path: Path, name: str) -> Iterator[Picture | Fault]:
    """A page that stops the drawing program costs only itself: a new one starts after it."""
    index = slow = 0
    while True:
        drawing = draw_pages(path, index, long_side=LONG_SIDE, pixels=PIXELS, seconds=PAGE_SECONDS)
        with closing(drawing):
            if not isinstance(count := next(drawing), int):
                yield Fault(name, _too_slow() if count == "too slow" else _cannot_read())
                return
            if count > PAGES:
                why = _("It has more than {count} pages. Split it.", count=grouped(PAGES))
                yield Fault(name, why)
                return
            for page in drawing:
                yield _pdf_page(page, _page_of(name, index))
                index, slow = index + 1, slow + (page == "too slow")
        if index >= count:
            return
        if slow >= SLOW_PAGES:
            yield Fault(name, _("Its pages after page {number} were not read.", number=index))
            return


def _pdf_page(page: int | Drawn, where: str) -> Picture | Fault:
    if isinstance(page, Image.Image):
        return Picture(where, page)
    if page == "damaged":
        return Fault(where, _("It cannot be read: it is damaged."))
    return Fault(where, _too_slow() if page == "too slow" else _TOO_FINE)


def _too_slow() -> str:
    return _(
        "It took more than {count} seconds to open. Scan it again, as a plain picture.",
        count=plain(PAGE_SECONDS),
    )


def _cannot_read(cause: str | None = None) -> str:
    cause = cause or _("it is damaged, or has a password")
    return _("It cannot be read: {cause}.", cause=cause)


def _frames(path: Path, name: str) -> Iterator[Picture | Fault]:
    """Only a TIFF has pages. A phone's JPEG may have a second frame too, but of the same scene."""
    with Image.open(path, formats=_FORMATS) as image:
        pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        for index in range(pages):
            image.seek(index)
            where = _page_of(name, index) if pages > 1 else name
            if image.width * image.height > PIXELS:
                yield Fault(where, _TOO_FINE)
                continue
            image.draft("L", (LONG_SIDE * 2 // 3,) * 2)
            deep = image.mode.startswith("I;16")
            grey = (image.point(lambda value: value / 257) if deep else image).convert("L")
            grey.thumbnail((LONG_SIDE, LONG_SIDE), Image.Resampling.HAMMING)
            yield Picture(where, grey)
