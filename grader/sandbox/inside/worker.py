"""The process that holds one submission: it loads the files, then answers calls until ended."""

import builtins
import io
import json
import marshal
import os
import random
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any, NoReturn

from exercises.tasks import values
from grader.sandbox.inside import packages, stand_ins
from grader.sandbox.inside.banned_calls import Watch
from grader.sandbox.inside.errors import (
    InputRequested,
    Where,
    describe,
    where_raised,
    where_running,
)
from grader.sandbox.inside.loading import Loader
from grader.sandbox.inside.narrow_integers import is_out_of_memory
from grader.sandbox.inside.signals import TIME_IS_UP, exit_on_self_kill

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


def main(libraries: tuple[str, ...]) -> None:
    """Serve one submission on the standard streams, unconfined."""
    requests, replies = os.dup(0), os.dup(1)
    silence_streams()
    prepare(libraries)
    exit_on_self_kill()
    os.write(replies, b"ready")
    serve(requests, replies)


def prepare(libraries: tuple[str, ...]) -> list[Path]:
    """Do the setup that every submission shares, and return the allowed packages' paths."""
    paths = packages.preload(libraries)
    stand_ins.install()
    del sys.modules["exercises"]  # a student's own file may be called exercises.py
    random.seed(0)
    # Python's handler would raise KeyboardInterrupt in the student's code, as if it were theirs.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    warnings.simplefilter("ignore")
    sys.dont_write_bytecode = True
    sys.argv = ["solution.py"]
    vars(builtins).update(input=_refuse_input, display=print)  # notebooks have `display` built in
    return paths


def silence_streams() -> None:
    """Point stdin, stdout and stderr at the null device, so that no print reaches the grader."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nothing, descriptor)
    os.close(nothing)


def serve(requests: int, replies: int) -> NoReturn:
    """Take the first request as the program, and each further one as a call."""
    try:
        incoming = _read(requests)
        worker = Worker(next(incoming), replies)
        for request in incoming:
            worker.call(request)
    except MemoryError:
        os.write(replies, b'["memory"]\n')
    finally:
        os._exit(0)


def _read(requests: int) -> Iterator[Any]:
    stream = io.BufferedReader(io.FileIO(requests))
    while size := int.from_bytes(stream.read(4)):
        yield marshal.loads(stream.read(size))


class Output(io.RawIOBase):
    """Keeps the start of what is printed, and drops the rest."""

    name = "<stdout>"

    def __init__(self) -> None:
        self.limit = 0
        self._kept = bytearray()
        self._text = io.TextIOWrapper(self, "utf-8", "replace", "\n", write_through=True)

    def install(self) -> None:
        """Start afresh as standard output and standard error."""
        self._kept.clear()
        sys.stdout = sys.stderr = self._text

    def kept(self) -> str:
        return self._kept.decode(errors="ignore")

    def writable(self) -> bool:
        return True

    def write(self, data: "ReadableBuffer") -> int:
        view = memoryview(data)
        self._kept += view[: max(self.limit - len(self._kept), 0)]
        return view.nbytes

    def close(self) -> None:
        """Stay open: code that wraps `sys.stdout.buffer` to set an encoding would close it."""


_OUTPUT = Output()  # made before the fork, to spare each child the work


class Worker:
    """Loads a program when made, and then calls its functions."""

    def __init__(self, request: dict[str, Any], replies: int) -> None:
        self._replies = replies
        self._outcomes: list[object] = []
        _OUTPUT.limit = request["output_kb"] * 1024
        _OUTPUT.install()
        self._loader = loader = Loader(request, self._send)
        loader.load()
        signal.signal(TIME_IS_UP, self._time_is_up)
        found = list(loader.functions), loader.stubs(), loader.problems
        self._send(["loaded", *found, _OUTPUT.kept()])

    def call(self, request: dict[str, Any]) -> None:
        """Call one function on each case, and send the outcomes."""
        self._outcomes = []
        _OUTPUT.install()
        function = self._function(request["function"], request["adapter"])
        watch = Watch(request["forbid"], self._loader.modules.values(), request["watch_seconds"])
        for case in marshal.loads(request["cases"]):
            try:
                arguments = values.unpack(case) if request["packed"] else case
                if request["arrays"]:
                    arguments = list(map(values.as_arrays, arguments))
                outcome = _encode(watch.call(function, arguments))
            except BaseException as error:
                if is_out_of_memory(error):
                    self._finish("memory", where_raised(error))
                    return
                outcome = {"raised": [*describe(error), where_raised(error)]}
            self._outcomes.append({"forbidden": watch.used} if watch.used else outcome)
        watch.lift()
        self._finish(None, None)

    def _function(self, name: str, adapter: str) -> Callable[..., object]:
        """The student's function or, given an adapter's source, the `_call` that it defines."""
        if name not in self._loader.functions:  # only an earlier load of the program defined it
            os._exit(1)
        if not adapter:
            return self._loader.functions[name]
        libraries = {"np": sys.modules.get("numpy"), "pd": sys.modules.get("pandas")}
        names: dict[str, Any] = self._loader.functions | libraries
        exec(adapter, names)
        call: Callable[..., object] = names["_call"]
        return call

    def _time_is_up(self, _: int, frame: FrameType | None) -> NoReturn:
        """Report the timeout and exit. An exception would not do: student code could catch it."""
        try:
            self._finish("timeout", where_running(frame))
        finally:
            os._exit(0)

    def _finish(self, failure: str | None, where: Where | None) -> None:
        self._send(["called", self._outcomes, failure, where, _OUTPUT.kept()])

    def _send(self, message: object) -> None:
        data = json.dumps(message).encode() + b"\n"
        while data:
            data = data[os.write(self._replies, data) :]


def _encode(result: object) -> object:
    """A returned value as JSON."""
    if type(result) is float:
        return result
    try:
        return _with_pairs(values.plain(result))
    except values.NotPlain as refusal:
        return {"unsupported": refusal.args}


def _with_pairs(value: object) -> object:
    """Each dict as a list of pairs, so that its keys keep their types."""
    if isinstance(value, dict):
        return {"pairs": [[key, _with_pairs(item)] for key, item in value.items()]}
    return list(map(_with_pairs, value)) if isinstance(value, list) else value


def _refuse_input(prompt: object = "") -> NoReturn:
    raise InputRequested(prompt)
