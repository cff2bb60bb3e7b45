"""Checks the texts of an instructor's file, and lists the images that they show."""

from collections.abc import Iterator
from pathlib import Path

from exercises.refusal import Refusal
from grader.render.images import read_image


def texts(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    """Every string within a TOML value, with its key, such as `leaf.rubric[2].pt`."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from texts(inner, f"{key}.{name}" if key else name)
    elif isinstance(value, list):
        for place, inner in enumerate(value, start=1):
            yield from texts(inner, f"{key}[{place}]")


def shown_images(folder: Path, values: object, where: str) -> list[str]:
    """The path from the course folder of each image shown. Refuses one that cannot be shown."""
    from grader.render.markdown import image_names  # slow to import

    names = []
    for key, text in texts(values):
        try:
            names += [read_image(folder, name).name for name in image_names(text)]
        except Refusal as refusal:
            raise Refusal(f"{where}, `{key}`: {refusal}") from refusal
    return names


def bad_formulas(values: object, where: str) -> list[str]:
    """A message for each formula that cannot be typeset."""
    from grader.render.markdown import formula_faults  # slow to import

    return [
        f"{where}, `{key}`: {fault}"
        for key, text in texts(values)
        for fault in formula_faults(text)
    ]
