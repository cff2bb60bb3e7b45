"""Atomic file writes, and content hashes."""

import hashlib
import os
import secrets
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from exercises.refusal import Refusal
from grader.file_names import any_length

_COURSE_FILES = {"course.db", "course.db-wal", "course.toml", "questions.toml", "secret"}


@contextmanager
def atomic_write(path: Path, *, mode: int = 0o666, sync: bool = False) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` once complete. Refuses a course's own files.

    With `sync` it also survives a power cut, which is too slow to do for every handout.
    """
    if path.name.lower() in _COURSE_FILES and (path.parent / "sets").is_dir():
        raise Refusal(f"{path} is part of the course, and was not replaced. Choose another name.")
    draft = any_length(path.parent / f".{path.name}.{secrets.token_hex(4)}.part")
    try:
        draft.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                yield file
                if sync:
                    flush_to_disk(file)
            _replace(draft, draft.parent / path.name)
        finally:
            draft.unlink(missing_ok=True)
    except FileExistsError as error:
        raise Refusal(f"Cannot write {path}: {error.filename} is a file, not a folder.") from error
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror}.") from error


def _replace(draft: Path, path: Path) -> None:
    """Windows replaces no open file. An antivirus or OneDrive soon lets go, but Excel does not."""
    for pause in (0.05, 0.2, 0.75, 0):
        try:
            draft.replace(path)
            return
        except PermissionError:
            if sys.platform != "win32" or path.is_dir():
                raise
            time.sleep(pause)
    raise Refusal(f"Cannot write {path}: it is open in another program, or read-only. Close it.")


def flush_to_disk(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
