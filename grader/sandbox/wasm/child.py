"""A submission in an instance of its own, on a thread of its own."""

import os
import threading
import time
from collections.abc import Callable

import wasmtime

from grader.sandbox.outcomes import Interrupted, SandboxFault
from grader.sandbox.process import Child
from grader.sandbox.wasm.images import SERVE, Image, load_image
from grader.sandbox.wasm.instance import Instance, Interpreter, start_thread
from grader.sandbox.wasm.system import MAX_TRANSFER, Stop

SLOWDOWN = 4
"""Python runs 2 to 4 times slower here, so this many seconds of CPU count as one."""
TICK_SECONDS = 0.02
TIME_IS_UP = 26  # SIGVTALRM, as WASI numbers it


class Runtime:
    """Starts children, as a fork server does. Making one loads the compiled interpreter."""

    def __init__(self) -> None:
        try:
            self._interpreter = Interpreter()
        except wasmtime.WasmtimeError as error:
            raise SandboxFault(f"wasmtime cannot run here: {error}") from error
        self._images: dict[tuple[str, ...], Image] = {}
        self._children: set[WasmChild] = set()
        self._lock = threading.Lock()

    def start(self, libraries: tuple[str, ...], memory_mb: int) -> Child:
        with self._lock:
            if libraries not in self._images:
                self._images[libraries] = load_image(self._interpreter, libraries)
        image = self._images[libraries]
        child = WasmChild(self._interpreter, image, memory_mb, self._children.discard)
        self._children.add(child)
        return child

    def close(self) -> None:
        for child in self._children.copy():
            child.close()
        self._interpreter.close()


class WasmChild(Child):
    """Its time is its thread's CPU time and the sleep that it asks for, so load changes neither."""

    def __init__(
        self,
        interpreter: Interpreter,
        image: Image,
        memory_mb: int,
        on_close: Callable[["WasmChild"], None],
    ) -> None:
        super().__init__(os.getpid())
        self._interpreter, self._on_close = interpreter, on_close
        self._changed = threading.Condition()
        self._requests, self._replies = bytearray(), bytearray()
        self._is_ready = self._is_waiting = self._is_interrupted = self._is_closed = False
        self._born, self._cpu_before, self._cpu, self._idle = time.time(), 0.0, 0.0, 0.0
        self._thread, self._end = start_thread(lambda: self._live(image, memory_mb))
        self._end.add_done_callback(lambda _: self._notify())
        with self._changed:
            self._changed.wait_for(lambda: self._is_ready or self._end.done())
        if not self._is_ready:
            raise SandboxFault(f"the portable sandbox did not start: {self._end.exception()}")

    # On the grader's thread.

    def cpu_used(self) -> float:
        return self._cpu

    def wall_used(self) -> float:
        return self._cpu + self._idle

    def interrupt(self) -> None:
        self._is_interrupted = True
        self._interpreter.tick()

    def close(self) -> None:
        self._is_closed = True
        self._notify()
        while self._thread.is_alive():
            self._interpreter.tick()
            self._thread.join(TICK_SECONDS)
        self._on_close(self)

    def _next_wait(self, left: float) -> float:
        return TICK_SECONDS

    def _wait(self, seconds: float) -> int | None:
        if self._is_closed:
            raise Interrupted("lost its sandbox")
        if fault := self._end.exception():
            raise SandboxFault(f"the portable sandbox failed: {fault}") from fault
        return 0

    def _write(self, data: memoryview, seconds: float) -> int:
        with self._changed:
            self._requests += data
            self._changed.notify_all()
        return len(data)

    def _read(self, seconds: float) -> bytes | None:
        with self._changed:
            if self._changed.wait_for(lambda: self._replies or self._end.done(), seconds):
                data = bytes(self._replies)
                self._replies.clear()
                self._changed.notify_all()
                return data
            if self._is_waiting and not self._requests:  # each side waits for the other
                self._idle += seconds
        self._interpreter.tick()
        return None

    def _notify(self) -> None:
        with self._changed:
            self._changed.notify_all()

    # On the instance's thread.

    def _live(self, image: Image, memory_mb: int) -> None:
        max_bytes = image.size + memory_mb * 2**20
        with Instance(self._interpreter, self, max_bytes) as self._instance:
            image.copy_to(self._instance)
            self._cpu_before = time.thread_time()
            try:
                self._instance.run(SERVE)
            except Stop:
                self._count_cpu()

    def attend(self) -> bool:
        """Do what the grader has asked for, and say whether that was to interrupt the code."""
        self._count_cpu()
        if self._is_closed:
            raise Stop
        if not self._is_interrupted:
            return False
        self._is_interrupted = False
        self._instance.signal(TIME_IS_UP)
        return True

    def now(self) -> float:
        """Every clock inside shows the child's own time, so none can tell how busy we are."""
        self._count_cpu()
        return self._born + self.wall_used()

    def random(self, size: int) -> bytes:
        return os.urandom(size)

    def sleep(self, seconds: float) -> None:
        while seconds > 0 and not self.attend():
            time.sleep(nap := min(seconds, TICK_SECONDS))
            self._idle += nap
            seconds -= nap

    def take_request(self, size: int) -> bytes:
        self._count_cpu()
        with self._changed:
            self._is_ready = self._is_waiting = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._requests or self._is_closed)
            self._is_waiting = False
            if self._is_closed:
                raise Stop
            data = bytes(self._requests[:size])
            del self._requests[:size]
        return data

    def give_reply(self, data: bytes) -> None:
        self._count_cpu()
        with self._changed:
            self._changed.wait_for(lambda: len(self._replies) < MAX_TRANSFER or self._is_closed)
            if self._is_closed:
                raise Stop
            self._replies += data
            self._changed.notify_all()

    def _count_cpu(self) -> None:
        self._cpu = (time.thread_time() - self._cpu_before) / SLOWDOWN
