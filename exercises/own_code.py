"""Runs an instructor's own Python file, so that whatever it raises names the file and the line."""

import io
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType

from exercises.refusal import MissingLibrary, Refusal


def import_file(path: Path) -> ModuleType:
    """Import a file. No bytecode is cached, since a stale cache could hide a quick edit."""
    module = ModuleType(f"course_{path.parent.name}_{path.stem}")
    module.__file__ = str(path.absolute())
    sys.modules[module.__name__] = module
    with blaming(path):
        exec(compile(path.read_bytes(), module.__file__, "exec"), vars(module))
    return module


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn an error in the file's code into a refusal."""
    try:
        yield
    except Refusal:
        raise
    except (Exception, SystemExit) as error:  # The instructor's own code may raise anything.
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {f.lineno}" for f in frames if Path(f.filename) == path.absolute()]
        message = f"{path}{''.join(lines[-1:])}: {type(error).__name__}: {error}"
        if isinstance(error, ModuleNotFoundError) and error.name:
            raise MissingLibrary(f"{message}.", error.name) from error
        raise Refusal(message) from error


@contextmanager
def quietly(path: Path) -> Iterator[None]:
    """Like `blaming`, and also discard what the code prints, which would spoil JSON output."""
    with blaming(path), redirect_stdout(io.StringIO()):
        yield
