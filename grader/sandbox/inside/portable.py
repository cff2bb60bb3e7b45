"""Prepares the portable sandbox's interpreter, which is then saved, and copied for each child."""

import gc
import os
import sys

from grader.sandbox.inside import worker


def prepare(libraries: tuple[str, ...], channel: int) -> None:
    worker.prepare(libraries)
    if missing := [library for library in libraries if library not in sys.modules]:
        raise ImportError(missing[0])
    gc.collect()
    gc.freeze()
    os.write(channel, b"ready")
