"""Saves a whole course as one zip of `treegrade.json`, `files/NAME` and `tables/NAME.jsonl`."""

import json
import os
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from db.private_files import keep_private
from db.transfer import DumpSummary, dump
from exercises.refusal import Refusal
from grader import __version__
from grader.clock import now
from grader.course.config import read_toml
from grader.course.course import Course
from grader.course.problem_sets.set_files import read_set_file, set_paths
from grader.file_names import is_litter
from grader.files import atomic_write
from grader.render.wording import shown_images, texts

FORMAT = 1
"""The version of the zip's layout. Changes to tables are tracked by the migrations instead."""
MANIFEST = "treegrade.json"
_OWN = ("course.toml", "secret", "questions.toml", ".gitignore", ".handouts/*", "sets/*")


@dataclass(frozen=True)
class Manifest:
    """The contents of a backup's `treegrade.json`."""

    format: int
    treegrade: str
    made_at: str
    files: list[str]
    database: DumpSummary


def back_up(course: Course, path: Path) -> tuple[Manifest, list[str]]:
    """Write a backup atomically, blocking no writer. Returns its manifest and any notices."""
    if path.exists() and not (path.is_file() and (_is_backup(path) or not path.stat().st_size)):
        raise Refusal(f"{path} is there already, and is not a backup. Choose another name.")
    _ = course.secret  # a backup without it could not be restored
    notices: list[str] = []
    names = sorted({*own_files(course.folder), *named_files(course.folder, notices)})
    with (
        atomic_write(path, mode=0o600, sync=True) as file,  # private, since it holds the secret
        zipfile.ZipFile(
            file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive,
    ):
        keep_private(Path(file.name))
        return _pack(course, names, archive), notices


def is_course_file(name: str) -> bool:
    """Whether a backup may hold this path: inside the course, not hidden and not the database."""
    first, *rest = parts = name.split("/")
    shown = rest if first in (".gitignore", ".handouts") else parts
    return (
        all(part and not part.startswith(".") for part in shown)
        and not set(name) & set("\\\0")
        and ":" not in first  # a drive, on Windows
        and not first.lower().startswith("course.db")
    )


def _pack(course: Course, names: list[str], archive: zipfile.ZipFile) -> Manifest:
    for name in names:
        archive.write(course.folder / name, f"files/{name}")
    with course.reading() as connection:
        contents = dump(connection, partial(_write_table, archive))
    manifest = Manifest(FORMAT, __version__, now().isoformat(), names, contents)
    archive.writestr(MANIFEST, json.dumps(asdict(manifest), indent=1))
    return manifest


def _write_table(archive: zipfile.ZipFile, name: str, lines: Iterable[bytes]) -> None:
    with archive.open(f"tables/{name}.jsonl", "w", force_zip64=True) as member:
        member.writelines(lines)


def _is_backup(path: Path) -> bool:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return MANIFEST in archive.namelist()
    return False


def own_files(folder: Path) -> Iterator[str]:
    paths = [path for pattern in _OWN for path in folder.glob(pattern)]
    for place, folders, files in chain(os.walk(folder / "kinds"), os.walk(folder / "tasks")):
        if "pyvenv.cfg" in files or Path(place).name == "__pycache__":
            folders.clear()
        else:
            paths += [Path(place, name) for name in files]
    paths = [path for path in paths if not is_litter(path.name)]
    # An earlier backup among them would double the size of each new one.
    names = (p.relative_to(folder).as_posix() for p in paths if p.is_file() and not _is_backup(p))
    return filter(is_course_file, names)


def named_files(folder: Path, notices: list[str]) -> Iterator[str]:
    """The datasets, starters and images that the course names, wherever in it they lie."""
    yield from _images(folder, notices)
    for path in set_paths(folder).values():
        try:
            top, items = read_set_file(path)
        except Refusal:
            notices.append(f"{path} has a fault, so only datasets beside it are saved with it.")
            continue
        named = [("starter", top.starter), *(("dataset", item.dataset) for item in items)]
        for key, file in ((key, file) for key, file in named if file):
            name = Path(os.path.normpath(Path("sets", file))).as_posix()
            if is_course_file(name) and (folder / name).is_file():
                yield name
            else:
                notices.append(f"{path}: the {key} {file} is not saved. Put it in sets/.")


def _images(folder: Path, notices: list[str]) -> Iterator[str]:
    """The images that sets and questions show, wherever in the course they lie."""
    for path in (*set_paths(folder).values(), *folder.glob("questions.toml")):
        try:
            values = read_toml(path)
        except Refusal:
            notices.append(f"{path} is not valid TOML, so the images that it shows are not saved.")
            continue
        for key, text in texts(values):
            try:
                yield from shown_images(folder, {key: text}, str(path))
            except Refusal as refusal:
                notices.append(f"{refusal} The images of that text are not saved.")
