"""What a submission may spend, and how large it and its replies may be."""

from dataclasses import dataclass

MAX_FILES = 50
MAX_FILE_MB = 10  # a notebook carries its pictures
MAX_CODE_CHARACTERS = 300_000  # in all the files together
MAX_REPLY_MB = 4  # for all the cases of one call, output aside


@dataclass(frozen=True)
class Limits:
    """The time, memory and output that one function may use, over all the cases of one call.

    `wall_seconds` counts running, sleeping and blocking, but not waiting for a core or a pause.
    """

    cpu_seconds: float = 2
    wall_seconds: float = 10
    memory_mb: int = 512
    output_kb: int = 64
