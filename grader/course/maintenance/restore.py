"""Unpacks a backup into a new course. Nothing in the file is trusted, and nothing in it is run."""

import errno
import json
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter
from sqlalchemy import Connection

from db.private_files import keep_private
from db.transfer import BadDump, fingerprint, loading
from exercises.refusal import Refusal
from exercises.validation import parse_toml, validate
from grader.course.config import CourseConfig
from grader.course.course import refusing
from grader.course.maintenance.backup import FORMAT, MANIFEST, Manifest, is_course_file
from grader.course.maintenance.unfinished_restore import RECEIPT, claimed
from grader.decoding import decode
from grader.file_names import local_name
from grader.files import flush_to_disk

MAX_TEXT = 1_000_000
"""The most bytes allowed in the manifest or in `course.toml`."""
MAX_ROW = 100_000_000
MAX_INFLATION = 500
"""How many times its own size a backup may unpack to."""

_SETTINGS = "course.toml"
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DATABASE_LINE = re.compile(
    r"""^[ \t]*["']?database["']?[ \t]*=[ \t]*(?:("{3}|'{3})(?s:.*?)\1)?.*\n?""", re.MULTILINE
)
# zipfile has a different exception for each thing that can be wrong with a zip.
_DAMAGE = (BadDump, zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError)


def restore(path: Path, folder: Path, url: str | None = None) -> Manifest:
    """Make a course in a new or empty folder: on SQLite, or on the empty PostgreSQL at `url`.

    If it is killed, running it again finishes the job.
    """
    if url is not None and not url.startswith("postgres"):
        raise Refusal("--database takes postgresql://USER@HOST/NAME. Leave it out for SQLite.")
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = _read_manifest(archive, path.stat().st_size)
            settings = _settings(archive, url).encode()
            names = sorted(set(manifest.files) - {_SETTINGS})
            with claimed(folder, names) as marker, refusing():
                for name in names:
                    _extract(archive, name, folder)
                if url:  # which may hold a password
                    marker.chmod(0o600)
                    keep_private(marker)
                _write(marker, settings)
                _load(archive, manifest, folder, url)
                marker.rename(folder / _SETTINGS)
    except Refusal as error:
        raise Refusal(f"{path} was not restored. {error}") from error
    except _DAMAGE as error:
        cause = str(error).partition("\n")[0][:200]
        raise Refusal(
            f"{path} is damaged, or is not a treegrade backup ({cause}). Nothing was restored."
        ) from error
    except OSError as error:
        if error.errno != errno.ENOSPC:  # the others name their file
            raise
        raise Refusal(f"{path} was not restored: the disk of {folder} is full.") from error
    return manifest


def _read_manifest(archive: zipfile.ZipFile, size: int) -> Manifest:
    if any(member.compress_type not in _METHODS for member in archive.infolist()):
        raise BadDump("it is compressed in a way that backups never are")
    if sum(member.file_size for member in archive.infolist()) > MAX_INFLATION * size:
        raise BadDump(f"it unpacks to over {MAX_INFLATION:,} times its size")
    values = json.loads(_small(archive, MANIFEST))
    if isinstance(values, dict) and values.get("format", FORMAT) != FORMAT:
        raise Refusal("It was made by a newer version of treegrade. Upgrade to restore it.")
    manifest = TypeAdapter(Manifest).validate_python(values)
    if "secret" not in manifest.files:
        raise BadDump("it has no secret")
    for name in manifest.files:
        if not is_course_file(name):
            raise BadDump(f"no course has a file {name!r}")
        if any(local_name(part) != part for part in name.split("/")):
            raise Refusal(
                f"Windows does not allow the name of its file {name}. Rename that in the course "
                "(a set, with `treegrade rename`), and make another backup."
            )
    return manifest


def _small(archive: zipfile.ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > MAX_TEXT:
        raise BadDump(f"{name} is too large")
    with archive.open(name) as member:
        return member.read(MAX_TEXT + 1)


def _settings(archive: zipfile.ZipFile, url: str | None) -> str:
    """The saved `course.toml` with `database` replaced, as the old course may still use it."""
    text = _DATABASE_LINE.sub("", decode(_small(archive, f"files/{_SETTINGS}")))
    text = f"database = {json.dumps(url)}\n{text}" if url else text
    if validate(CourseConfig, parse_toml(text, _SETTINGS), _SETTINGS).database != url:
        raise BadDump(f"the `database` of its {_SETTINGS} cannot be replaced")
    return text


def _extract(archive: zipfile.ZipFile, name: str, folder: Path) -> None:
    path = folder / name
    # Windows and macOS take `Dados.csv` for `dados.csv`, so a backup may hold one file as both.
    if path.is_file() and path.stat().st_size == archive.getinfo(f"files/{name}").file_size:
        with archive.open(f"files/{name}") as member:
            if member.read() == path.read_bytes():
                return
    path.parent.mkdir(parents=True, exist_ok=True)
    opener = partial(os.open, mode=0o600 if name == "secret" else 0o666)
    with archive.open(f"files/{name}") as member, open(path, "xb", opener=opener) as file:
        if name == "secret":
            keep_private(path)
        shutil.copyfileobj(member, file)
        flush_to_disk(file)


def _load(archive: zipfile.ZipFile, manifest: Manifest, folder: Path, url: str | None) -> None:
    """Fill the database, unless the receipt shows that a killed restore of this backup did."""
    receipt = folder / RECEIPT

    def summary(connection: Connection) -> bytes:
        return f"{manifest.made_at} {fingerprint(connection)}".encode()

    def is_loaded(connection: Connection) -> bool:
        return receipt.exists() and receipt.read_bytes() == summary(connection)

    rows = partial(_rows, archive)
    with loading(url or folder / "course.db", manifest.database, rows, is_loaded) as connection:
        if url and not is_loaded(connection):
            _write(receipt, summary(connection))


def _write(path: Path, data: bytes) -> None:
    with path.open("wb") as file:
        file.write(data)
        flush_to_disk(file)


def _rows(archive: zipfile.ZipFile, table: str) -> Iterator[bytes]:
    with archive.open(f"tables/{table}.jsonl") as member:
        while line := member.readline(MAX_ROW):  # a truncated row then fails as bad JSON
            yield line
