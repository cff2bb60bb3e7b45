"""The images that an instructor's text shows: finds them in the course folder, and places them."""

import os
import re
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from html import escape, unescape
from pathlib import Path

from exercises.refusal import Refusal
from grader.files import digest

MAX_IMAGE_BYTES = 2_000_000
_FORMATS = {
    "png": ("image/png", rb"\x89PNG\r\n\x1a\n"),
    "jpg": ("image/jpeg", rb"\xff\xd8\xff"),
    "gif": ("image/gif", rb"GIF8[79]a"),
    "svg": ("image/svg+xml", rb"(?:\xef\xbb\xbf)?\s*(?:<[?!].{0,2000}?)?<svg\b"),
}
_UNPLACED = re.compile(r'<img data-file="([^"]*)" alt="([^"]*)">')


@dataclass(frozen=True)
class Image:
    name: str
    """Its path from the course folder."""
    content: bytes
    extension: str

    @property
    def media_type(self) -> str:
        return _FORMATS[self.extension][0]

    @property
    def unique_name(self) -> str:
        """A plain file name that changes with the content."""
        return f"{digest(self.content)[:16]}.{self.extension}"


def read_image(folder: Path, written: str) -> Image:
    """The image at a path from the course folder or, like a dataset, from its `sets/`."""
    names = [Path(os.path.normpath(Path(start, written))).as_posix() for start in ("", "sets")]
    # Unlike `Path.is_file`, this raises nothing for a name that is too long.
    found = (n for n in names if _is_inside(folder, n) and os.path.isfile(folder / n))  # noqa: PTH113
    if (name := next(found, None)) is None:
        if _is_inside(folder, names[0]):
            raise Refusal(f"there is no image {folder / names[0]}. Put it there, or mend the path.")
        raise Refusal(
            f"the image {written} is not in the course folder, or is hidden. Copy it there, "
            "and give its path from that folder, such as images/tree.png."
        )
    try:
        with (folder / name).open("rb") as file:
            content = file.read(MAX_IMAGE_BYTES + 1)
    except OSError as error:
        raise Refusal(f"the image {written} cannot be read: {error.strerror}.") from error
    if len(content) > MAX_IMAGE_BYTES:
        raise Refusal(f"the image {written} is over {MAX_IMAGE_BYTES / 1e6:g} MB. Make it smaller.")
    for extension, (_type, start) in _FORMATS.items():
        if re.match(start, content, re.DOTALL):
            return Image(name, content, extension)
    raise Refusal(f"{written} is not a PNG, JPEG, GIF or SVG image. Save it as one of those.")


def _is_inside(folder: Path, name: str) -> bool:
    """Whether a backup can hold this path, and no symbolic link leads it out of the course."""
    if set(name) & set(":\\\0") or any(not p or p.startswith(".") for p in name.split("/")):
        return False
    return Path(os.path.realpath(folder / name)).is_relative_to(folder.resolve())


def embedded(image: Image) -> str:
    """An address that holds the image itself, for a file that must stand alone."""
    return f"data:{image.media_type};base64,{b64encode(image.content).decode()}"


def with_images(html: str, folder: Path | None, address: Callable[[Image], str] = embedded) -> str:
    """Give each image of rendered Markdown its address. One that is gone leaves its description."""

    def place(match: re.Match[str]) -> str:
        try:
            image = read_image(folder, unescape(match[1])) if folder else None
        except Refusal:
            image = None
        if image is None:
            return f"[{match[2] or match[1]}]"
        return f'<img class="own" src="{escape(address(image))}" alt="{match[2]}">'

    return _UNPLACED.sub(place, html)
