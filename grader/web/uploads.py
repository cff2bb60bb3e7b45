"""The files that staff upload, put on disk for the functions that the commands also use."""

import base64
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from flask import request

from exercises.refusal import Refusal
from exercises.text import Text
from grader.file_names import local_name
from grader.files import digest
from grader.translation import in_both, staff_translator

_ = staff_translator("staff")

TABLE_MB = 7
"""A page sends a table back in base64, which must still fit in one request."""


@dataclass(frozen=True)
class Upload:
    """No page can fill a file field in, so a form carries the file from one request to the next."""

    name: str
    content: bytes

    @property
    def encoded(self) -> str:
        return base64.b64encode(self.content).decode()

    @contextmanager
    def saved(self) -> Iterator[Path]:
        """The upload as a temporary file. A refusal names it without that file's folder."""
        with tempfile.TemporaryDirectory(prefix="treegrade-") as folder:
            (path := Path(folder, self.name)).write_bytes(self.content)
            try:
                yield path
            except Refusal as refusal:
                text, prefix = in_both(refusal), folder + os.sep
                raise Refusal(
                    Text(text.en.replace(prefix, ""), text.pt.replace(prefix, ""))
                ) from refusal


def uploads(*fields: str) -> dict[str, Upload]:
    """The files that were chosen in these fields of the posted form, by field."""
    return {
        field: Upload(_safe(file.filename or ""), file.read())
        for field in fields
        if (file := request.files.get(field))
    }


def save_uploads(field: str, folder: Path) -> list[Path]:
    """Write a field's files to a folder without holding them in memory. Their names may repeat."""
    paths = []
    for place, file in enumerate(filter(None, request.files.getlist(field))):
        (folder / str(place)).mkdir()
        paths.append(folder / str(place) / _safe(file.filename or ""))
        file.save(paths[-1])
    return paths


@contextmanager
def on_disk(files: Mapping[str, Upload]) -> Iterator[dict[str, Path]]:
    """Several uploads as temporary files."""
    with ExitStack() as stack:
        yield {field: stack.enter_context(file.saved()) for field, file in files.items()}


def posted_table(field: str, command: str) -> Upload | None:
    """The file just chosen, or else the one that the form carries. `command` takes larger ones."""
    if upload := request.files.get(field):
        name, content = upload.filename or "", upload.read()
    elif "kept" in request.form:
        name = request.form["kept-name"]
        content = request.form.get("kept", type=base64.b64decode) or b""
    else:
        return None
    if len(content) > TABLE_MB * 10**6:
        raise Refusal(
            _(
                "The site takes a file of up to {table_mb} MB. Use `treegrade {command}` for "
                "this one.",
                table_mb=TABLE_MB,
                command=command,
            )
        )
    return Upload(_safe(name), content)


def stamp(notices: Sequence[str]) -> str:
    """Stands for the notices that a form showed, so that no download arrives without its own."""
    return digest(repr(notices).encode())


def _safe(name: str) -> str:
    """A name for a file on disk. It keeps its suffix, which tells a table from a zip."""
    return local_name(re.sub(r"[^\w ().-]", "_", name)[-60:].strip(". ") or "upload")
