"""File downloads."""

import io
import re

from flask import send_file
from werkzeug import Response


def attachment(content: bytes, name: str) -> Response:
    """A download that a browser saves and never displays, under a sanitised name."""
    response = send_file(
        io.BytesIO(content),
        mimetype="application/octet-stream",
        as_attachment=True,
        download_name=re.sub(r"[^\w ().+-]", "_", name)[-100:],
    )
    response.headers["Cache-Control"] = "no-store"
    return response
