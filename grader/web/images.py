"""Serves the instructor's images and scans, each only to a reader whose page showed it.

A page signs each image's address for its reader. So whatever withholds a page or a solution
withholds its images too, and an address is of no use to anyone else.
"""

import hmac

from flask import Blueprint, abort, current_app, g, url_for
from werkzeug import Response

from exercises.refusal import Refusal
from grader.course.problem_sets.scanned_pictures import PictureKind, load_picture
from grader.render.images import Image, read_image
from grader.web.site import CourseSite, site

views = Blueprint("images", __name__)

# An SVG needs its own styles, and must run no script even when it is opened in a tab of its own.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"


def image_address(image: Image) -> str:
    signature = _signature(image.name)
    return url_for("images.image", signature=signature, name=image.name, v=image.unique_name)


@views.get("/images/<signature>/<path:name>")
def image(signature: str, name: str) -> Response:
    here = site()
    folder = here.course.folder if isinstance(here, CourseSite) else here.practice.folder
    if folder is None or not hmac.compare_digest(signature.encode(), _signature(name).encode()):
        abort(404)
    try:
        found = read_image(folder, name)
    except Refusal:
        abort(404)
    headers = {"Content-Security-Policy": _POLICY, "Cache-Control": "private, max-age=3600"}
    return Response(found.content, headers=headers, mimetype=found.media_type)


def scan_address(kind: PictureKind, key: int) -> str:
    return url_for("images.scan", signature=_signature(f"/{kind}/{key}"), kind=kind, key=key)


@views.get("/scans/<signature>/<any(page, box, second):kind>/<serial:key>")
def scan(signature: str, kind: PictureKind, key: int) -> Response:
    here, wanted = site(), _signature(f"/{kind}/{key}")  # no image's name begins with a slash
    if not (
        isinstance(here, CourseSite) and hmac.compare_digest(signature.encode(), wanted.encode())
    ):
        abort(404)
    found = load_picture(here.course, kind, key) or abort(404)
    return Response(found.content, mimetype=found.media_type)


def _signature(name: str) -> str:
    reader = user.key if (user := g.get("user")) else None
    secret = current_app.config["SECRET_KEY"].encode()
    return hmac.digest(secret, repr(("image", reader, name)).encode(), "sha256")[:16].hex()
