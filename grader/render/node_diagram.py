"""A node as a small picture: one shape for each example, one colour and shape for each class."""

from collections.abc import Sequence
from functools import lru_cache

from markupsafe import Markup

MAX_DOTS = 100
_PITCH = 13
# Shapes tell the classes apart in greyscale print, and the colours suit colour-blind readers.
COLOURS = ("#2f7fc1", "#e08a1e", "#1f9e78", "#c0609b", "#8a8f98")
_SHAPES = (
    "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0z",
    "m-4.5-4.5h9v9h-9z",
    "m0-5.5l5.5 10h-11z",
    "m0-5.8l5.5 5.8l-5.5 5.8l-5.5-5.8z",
)


def dots(counts: Sequence[int], across: int = 10) -> Markup:
    """A dot for each example, or a bar if too many. Hidden from screen readers: add the counts."""
    return _dots(tuple(counts), across) if sum(counts) <= MAX_DOTS else _bar(counts, across)


def swatch(position: int) -> Markup:
    """The dot of one class, for a legend."""
    return _dots((0,) * position + (1,), 1)


@lru_cache(maxsize=4096)
def _dots(counts: tuple[int, ...], across: int) -> Markup:
    paths, drawn = [], 0
    for position, count in enumerate(counts):
        places = (divmod(k, across) for k in range(drawn, drawn + count))
        shape = _SHAPES[position % len(_SHAPES)]
        outline = "".join(f"M{x * _PITCH + 6.5} {y * _PITCH + 6.5}{shape}" for y, x in places)
        if count:
            paths.append(_path(position, outline))
        drawn += count
    return _svg(min(drawn, across) * _PITCH, -(-drawn // across) * _PITCH, paths)


def _bar(counts: Sequence[int], across: int) -> Markup:
    scale = across * _PITCH / sum(counts)
    paths = [
        _path(k, f"M{sum(counts[:k]) * scale:.1f} 0h{n * scale:.1f}v{_PITCH}h{-n * scale:.1f}z")
        for k, n in enumerate(counts)
    ]
    return _svg(across * _PITCH, _PITCH, paths)


def _path(position: int, outline: str) -> str:
    return f'<path fill="{COLOURS[position % len(COLOURS)]}" d="{outline}"/>'


def _svg(width: int, height: int, paths: list[str]) -> Markup:
    return Markup(
        f'<svg class="dots" aria-hidden="true" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}">{"".join(paths)}</svg>'
    )
