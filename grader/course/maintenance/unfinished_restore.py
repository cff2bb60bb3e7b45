"""The folder that a restore fills, which it may find as a killed restore left it.

A marker file is made first, is given the settings, and is renamed to `course.toml` last. So a
folder has either the marker or a whole course, never both.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from exercises.refusal import Refusal
from grader.file_names import is_litter
from grader.files import digest

MARKER = ".unfinished-restore"
RECEIPT = ".restored-rows"
"""Identifies what is about to be committed to a server, which clearing the folder cannot undo."""
_DATABASE = ("course.db", "course.db-journal")


@contextmanager
def claimed(folder: Path, names: Collection[str]) -> Iterator[Path]:
    """Give the marker of a folder cleared of all but a receipt. On any failure, clear it again.

    `names` are the files that a killed restore may have left. Nothing else is ever deleted.
    """
    if folder.exists() and not folder.is_dir():
        raise _not_empty(folder)
    real = folder.resolve()
    new = [place for place in (real, *real.parents) if not place.exists()]
    real.mkdir(parents=True, exist_ok=True)
    marker = real / MARKER
    with _locked(folder):
        if not all(is_litter(path.name) for path in real.iterdir()):
            _check_leftovers(folder, names)
        try:
            marker.touch()
            _clear(real)
            yield marker
        except BaseException:
            with suppress(OSError):
                _clear(real)
                if not (real / RECEIPT).exists():  # or the next run needs both files to go on
                    marker.unlink(missing_ok=True)
                    for place in new:
                        place.rmdir()
            raise
        (real / RECEIPT).unlink(missing_ok=True)


def _check_leftovers(folder: Path, names: Collection[str]) -> None:
    if (folder / "course.toml").exists():
        raise Refusal(
            f"{folder} is not an empty folder: it already holds a course. If a restore made that "
            "course, the restore was completed."
        )
    if not (folder / MARKER).is_file():
        raise _not_empty(folder)
    files = [PurePosixPath(name) for name in (MARKER, RECEIPT, *_DATABASE, *names)]
    ours = {folder / place for file in files for place in (file, *file.parents)}
    for path in folder.rglob("*"):
        if not (path in ours or is_litter(path.name)) or path.is_symlink():
            raise Refusal(
                f"{folder} holds an unfinished restore, but also {path}, which is not in this "
                "backup. Move that away, or choose another folder."
            )


def _not_empty(folder: Path) -> Refusal:
    return Refusal(f"{folder} is not an empty folder. A backup is restored into a new one.")


def _clear(folder: Path) -> None:
    """Delete all but the marker and the receipt. A folder with no marker is whole, and is kept."""
    if (folder / MARKER).exists():
        for child in folder.iterdir():
            if child.name not in (MARKER, RECEIPT) and not is_litter(child.name):
                shutil.rmtree(child) if child.is_dir() else child.unlink()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Tell a running restore from a killed one, by a lock that ends with its process."""
    try:
        descriptor = _lock(folder)
    except (BlockingIOError, FileExistsError):
        raise Refusal(f"Another restore is still filling {folder}.") from None
    try:
        yield
    finally:
        os.close(descriptor)


def _lock(folder: Path) -> int:
    if sys.platform == "win32":  # which locks no folder, but can delete a file once it is closed
        name = f"treegrade-restore-{digest(bytes(folder.resolve()))}"
        flags = os.O_CREAT | os.O_EXCL | os.O_TEMPORARY
        return os.open(Path(tempfile.gettempdir(), name), flags)
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise
    except OSError:
        pass  # some network disks have no such locks
    return descriptor
