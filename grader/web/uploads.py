"""The tables that staff upload: a template to fill in, or points."""

import base64
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from flask import request
from werkzeug.utils import secure_filename

from exercises.refusal import Refusal
from grader.files import digest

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
        """The table as a temporary file."""
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, self.name)).write_bytes(self.content)
            yield path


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
            f"The site takes a file of up to {TABLE_MB} MB. Use `treegrade {command}` for this one."
        )
    return Upload(secure_filename(name)[-100:] or field, content)


def stamp(notices: Sequence[str]) -> str:
    """Stands for the notices that a form showed, so that no download arrives without its own."""
    return digest(repr(notices).encode())
