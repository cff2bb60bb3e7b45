"""An image is the memory of an interpreter that has loaded its libraries and seen no submission.

Each child starts as a copy of one, as a forked child does of its server.
"""

import hashlib
import marshal
import time
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

from exercises.tasks import values
from grader.sandbox.outcomes import SandboxFault
from grader.sandbox.wasm.cache import cached
from grader.sandbox.wasm.instance import PAGE, Instance, Interpreter, start_thread
from grader.sandbox.wasm.system import CHANNEL, Stop

C_STACK = 15 * 2**20, 2**20
"""The start and size of the part of its stack that Python may use. The build's own 128 kB would
end a recursion through `sum` or `max` at a depth of 200."""

# Makes our modules importable from their text, since the interpreter can read no file of ours.
_SETUP = """
import os, sys
from importlib.machinery import ModuleSpec

class Ours:
    def find_spec(self, name, path=None, target=None):
        if any(f"{module}.".startswith(f"{name}.") for module in sources):
            return ModuleSpec(name, self, is_package=True)
    def create_module(self, spec): pass
    def exec_module(self, module):
        exec(compile(sources.get(module.__name__, ""), module.__name__, "exec"), vars(module))

try:
    sys.meta_path.insert(0, ours := Ours())
    from grader.sandbox.inside import portable
    sys.meta_path.remove(ours)
    portable.prepare(libraries, channel)
except BaseException as error:
    os.write(channel, repr(error).encode())
"""
SERVE = "portable.worker.serve(channel, channel)"


@dataclass(frozen=True)
class Image:
    """The memory's size, and by address each page that differs from a new instance's."""

    size: int
    pages: dict[int, bytes]

    def copy_to(self, instance: Instance) -> None:
        instance.grow_to(self.size)
        for address, page in self.pages.items():
            instance.write(address, page)


def load_image(interpreter: Interpreter, libraries: tuple[str, ...]) -> Image:
    here = Path(__file__).parent
    files = {f"grader.sandbox.inside.{f.stem}": f for f in here.parent.glob("inside/*.py")}
    files[values.__name__] = Path(values.__file__)
    sources = {name: files[name].read_text(encoding="utf-8") for name in sorted(files)}
    setup = f"sources, libraries, channel = {sources!a}, {libraries!a}, {CHANNEL}{_SETUP}"
    makers = b"".join(file.read_bytes() for file in sorted(here.glob("*.py")))

    def make(target: Path) -> None:
        made: Future[Image] = start_thread(lambda: _make(interpreter, setup))[1]
        target.write_bytes(marshal.dumps((made.result().size, made.result().pages), 2))

    file = cached(f"image-{hashlib.sha256(setup.encode() + makers).hexdigest()[:24]}", make)
    return Image(*marshal.loads(file.read_bytes()))


def _make(interpreter: Interpreter, setup: str) -> Image:
    report = _Report()
    with Instance(interpreter, report) as instance:
        fresh = instance.read(0, instance.size())
        try:
            instance.call("_initialize")
            instance.run("pass")  # starts Python
            thread = instance.call("PyThreadState_Get")
            instance.call("PyUnstable_ThreadState_SetStackProtection", thread, *C_STACK)
            instance.run(setup)
        except Stop as stop:
            raise SandboxFault(f"the portable sandbox's Python did not start: {stop}") from None
        if report.said != b"ready":
            raise SandboxFault(f"the portable sandbox's Python did not start: {report.said!r}")
        pages = {}
        for address in range(0, instance.size(), PAGE):
            page = instance.read(address, PAGE)
            if page != (fresh[address : address + PAGE] or bytes(PAGE)):
                pages[address] = page
        return Image(instance.size(), pages)


class _Report:
    """Stands in for the grader while an image is made."""

    said = b""

    def now(self) -> float:
        return time.time()

    def random(self, size: int) -> bytes:
        return bytes(size)  # the key of Python's hashes, as PYTHONHASHSEED=0 sets it

    def give_reply(self, data: bytes) -> None:
        self.said += data

    def take_request(self, size: int) -> bytes:
        return b""

    def sleep(self, seconds: float) -> None:
        pass

    def attend(self) -> None:
        pass
