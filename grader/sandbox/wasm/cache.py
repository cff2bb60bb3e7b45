"""The user's own folder of files that are slow to make. One of them is native code."""

import os
import sys
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from grader.sandbox.outcomes import SandboxFault

CACHE = "TREEGRADE_CACHE"
UNUSED_DAYS = 30


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """The file of this name, which `make` writes first if it is missing or damaged.

    Of several processes that ask at once, one makes it and the rest wait. A file's suffix is its
    checksum, so that one rename publishes both.
    """
    folder = _private_folder()
    if file := _sound_file(folder, name):
        return file
    with FileLock(folder / f"{name}-lock"):
        if file := _sound_file(folder, name):
            return file
        _remove_unused(folder)
        for damaged in folder.glob(f"{name}.*"):
            damaged.unlink()
        draft = folder / f"{name}-draft"
        try:
            make(draft)
            return draft.replace(folder / f"{name}.{_checksum(draft)}")
        finally:
            draft.unlink(missing_ok=True)


def _private_folder() -> Path:
    home = os.environ.get(CACHE) or user_cache_path("treegrade", appauthor=False)
    folder = Path(home).absolute() / "wasm"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if sys.platform != "win32":  # there, the user's profile has its own access list
        status = folder.stat()
        if status.st_uid != os.getuid() or status.st_mode & 0o077:
            raise SandboxFault(
                f"{folder} is open to other users, and holds code that treegrade runs. "
                f"Delete it, or set {CACHE} to a folder of your own"
            )
    return folder


def _sound_file(folder: Path, name: str) -> Path | None:
    for file in folder.glob(f"{name}.*"):
        with suppress(FileNotFoundError):  # another process has just found it damaged
            if file.suffix == f".{_checksum(file)}":
                with suppress(OSError):  # Windows refuses while another process has it mapped
                    os.utime(file)
                return file
    return None


def _checksum(file: Path) -> str:
    total = 0
    with file.open("rb") as stream:
        while block := stream.read(2**18):
            total = zlib.crc32(block, total)
    return f"{total:08x}"


def _remove_unused(folder: Path) -> None:
    """Delete what other versions left behind."""
    for file in folder.glob("*.????????"):
        with suppress(OSError):
            if file.stat().st_mtime < time.time() - UNUSED_DAYS * 86400:
                file.unlink()
