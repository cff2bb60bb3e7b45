"""The one exception that is meant for a person to read."""

from exercises.text import Text


class Refusal(Exception):
    """Input that we will not take. The message names the file, the place and the fix.

    Give a `Text` where a student may read it, and a string where only an instructor will.
    """

    def __init__(self, message: Text | str) -> None:
        self.text = message if isinstance(message, Text) else Text.same(message)
        super().__init__(message)

    def __str__(self) -> str:
        return self.text.en


class MissingLibrary(Refusal):
    """A library that a course needs is not installed. A caller may add how to install it."""

    def __init__(self, message: str, library: str = "") -> None:
        super().__init__(message)
        self.library = library.partition(".")[0]
