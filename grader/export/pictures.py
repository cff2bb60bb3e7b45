"""Prints the instructor's bitmaps apart from the text, so that a batch's PDF holds each only once.

Left in the HTML, a picture would be decoded, compressed and stored again for every paper.
"""

import io
import re
from base64 import b64decode, b64encode
from dataclasses import dataclass
from functools import lru_cache

import plutoprint
from PIL import Image, ImageOps

from grader.export.engine import lay_out
from grader.paper_layout import Cell

_BITMAP = re.compile(r'<img class="own" src="data:image/\w+;base64,([^"]*)" alt="([^"]*)">')
_MOST_PIXELS = 2100, 1200  # 300 to the inch, at the largest size that print.css allows
_SIDE = 100
_PIXELS_PER_MM = 96 / 25.4


@dataclass(frozen=True)
class Picture:
    size: tuple[int, int]
    square: plutoprint.Book
    """The picture alone, stretched to `_SIDE` pixels each way."""

    def draw(self, canvas: plutoprint.Canvas, area: Cell) -> None:
        left, top, width, height = (mm * _PIXELS_PER_MM for mm in area)
        canvas.save_state()
        canvas.transform(width / _SIDE, 0, 0, height / _SIDE, left, top)
        self.square.render_document(canvas)
        canvas.restore_state()


def without_pictures(html: str) -> tuple[str, dict[str, Picture]]:
    """HTML that keeps room for each bitmap, and the bitmaps by the address of that room's probe."""
    pictures: dict[str, Picture] = {}

    def room(found: re.Match[str]) -> str:
        try:
            picture = _picture(found[1])
        except (OSError, SyntaxError, Image.DecompressionBombError):  # Pillow's, for a bad file
            return f"[{found[2]}]"
        pictures[address := f"picture:{len(pictures)}"] = picture
        width, height = picture.size
        size = f'width="{width}" height="{height}"'
        probe = f'<a class="probe" href="{address}"><rect {size}/></a>'
        return f'<svg class="own" {size} viewBox="0 0 {width} {height}">{probe}</svg>'

    return _BITMAP.sub(room, html), pictures


@lru_cache(maxsize=16)
def _picture(encoded: str) -> Picture:
    """Saved anew, since the engine neither turns a phone's photo upright nor reads CMYK."""
    with Image.open(io.BytesIO(b64decode(encoded))) as original:
        form, mode = ("png", "RGBA") if original.format in ("PNG", "GIF") else ("jpeg", "RGB")
        image = ImageOps.exif_transpose(original).convert(mode)
    size, file = image.size, io.BytesIO()
    image.thumbnail(_MOST_PIXELS)
    image.save(file, form, quality=90)
    html = f'<img src="data:image/{form};base64,{b64encode(file.getvalue()).decode()}">'
    css = f"body {{ margin: 0 }} img {{ display: block; width: {_SIDE}px; height: {_SIDE}px }}"
    return Picture(size, lay_out(html, css))
