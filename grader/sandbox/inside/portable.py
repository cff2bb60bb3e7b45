"""Prepares the portable sandbox's interpreter, which is then saved, and copied for each child."""

import gc
import os
import sys

from grader.sandbox.inside import worker
from grader.sandbox.inside.narrow_integers import adapt_numpy


def prepare(libraries: tuple[str, ...], channel: int) -> None:
    worker.prepare(libraries)
    if missing := [library for library in libraries if library not in sys.modules]:
        raise ImportError(missing[0])
    if numpy := sys.modules.get("numpy"):
        adapt_numpy(numpy)
    gc.collect()
    gc.freeze()
    os.write(channel, b"ready")
