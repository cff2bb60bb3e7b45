"""The demo's folder. It is reused only if the demo made it, and a user's edits are never lost."""

import hashlib
import shutil
from itertools import count
from pathlib import Path

from exercises.refusal import Refusal
from grader.course.demo.synthetic_class import FIRST_BATCH, NOTEBOOKS, ROSTER, SECOND_BATCH
from grader.file_names import is_litter

HANDOUTS, FEEDBACK, GRADEBOOK, REPORT = "handouts", "feedback", "grades.csv", "report.html"

_SEAL = ".treegrade-demo"
_COURSE = ("course.toml", "sets", "secret", "course.db*", ".gitignore", ".handouts")
_SENT = (FIRST_BATCH, SECOND_BATCH, NOTEBOOKS)
_OURS = (*_COURSE, ROSTER, *_SENT, HANDOUTS, FEEDBACK, GRADEBOOK, REPORT)


def clear_folder(folder: Path) -> Path | None:
    """Make room for a demo. An earlier demo that was edited is moved aside; returns where to."""
    seal, aside = folder / _SEAL, None
    if not seal.is_file():
        is_empty = folder.is_dir() and all(is_litter(path.name) for path in folder.iterdir())
        if folder.exists() and not is_empty:
            raise Refusal(
                f"{folder} already exists, and the demo did not make it. "
                "Name a new folder: treegrade demo DIR"
            )
    elif seal.read_bytes() == _fingerprint(folder):
        for entry in _entries(folder):
            (shutil.rmtree if entry.is_dir() else Path.unlink)(entry)
    elif entries := _entries(folder):
        aside = next(path for n in count(1) if not (path := folder / f"earlier-{n}").exists())
        aside.mkdir()
        for entry in entries:
            entry.rename(aside / entry.name)
    folder.mkdir(parents=True, exist_ok=True)
    seal.write_bytes(b"")
    return aside


def seal_folder(folder: Path) -> None:
    """Record a hash of the finished demo, so that `clear_folder` can detect later edits."""
    (folder / _SEAL).write_bytes(_fingerprint(folder))


def _entries(folder: Path) -> list[Path]:
    return [entry for pattern in _OURS for entry in folder.glob(pattern)]


def _fingerprint(folder: Path) -> bytes:
    whole = hashlib.sha256()
    for path in sorted(path for entry in _entries(folder) for path in (entry, *entry.rglob("*"))):
        if is_litter(path.name):
            continue
        content = path.read_bytes() if path.is_file() else b""
        whole.update(bytes(path.relative_to(folder)) + hashlib.sha256(content).digest())
    return whole.hexdigest().encode()
