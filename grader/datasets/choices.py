"""How an instructor wants a dataset read: options of `solve`, or keys of an item."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from grader.shell import command_line


@dataclass(frozen=True)
class Choices:
    ignore: Sequence[str] = ()
    categorical: Sequence[str] = ()
    no_header: bool | None = None
    """If it is not given, a first row that looks like an example is refused."""
    names: Sequence[str] = ()
    """The columns' names, for a file with no header."""
    drop_missing: bool = False
    in_set_file: bool = False

    def spell(self, choice: str, value: bool | Sequence[str] = True) -> str:
        """How to write a choice where these were written, for a message that offers it."""
        if self.in_set_file:
            return f"`{choice} = {json.dumps(value, ensure_ascii=False)}`"
        flag = f"--{choice.replace('_', '-')}"
        if isinstance(value, bool):
            return flag if value else flag.replace("no-", "")
        return " ".join(command_line([flag, column]) for column in value)
