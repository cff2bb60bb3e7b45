"""The text that stands for an answer which exists only as a picture, and which a person marks."""

import re

_STAND_IN = re.compile(r"\(on paper, picture [0-9a-f]{16}\)")


def stand_in(digest: str) -> str:
    return f"(on paper, picture {digest[:16]})"


def is_on_paper(text: str) -> bool:
    return bool(_STAND_IN.fullmatch(text))
