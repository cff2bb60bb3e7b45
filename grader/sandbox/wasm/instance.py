"""One WebAssembly instance of the interpreter, with a memory of its own.

wasmtime's C interface is used for the calls out of an instance. Its Python wrapper has no callback
for the epoch, and passes exceptions through one variable that all threads share.
"""

import ctypes
import mmap
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Protocol, Self, TypeVar, cast

import wasmtime
from wasmtime import _ffi as ffi

from grader.sandbox.outcomes import SandboxFault
from grader.sandbox.wasm.engine import STACK_BYTES, artifact, load_module, new_engine
from grader.sandbox.wasm.system import DENIED, Failed, Grader, Stop, System

T = TypeVar("T")

PAGE = 2**16
_NEVER = 2**62  # ticks
_NO_FINALIZER = ctypes.cast(0, ctypes.CFUNCTYPE(None, ctypes.c_void_p))
_running = threading.local()  # `instance` is the one that this thread runs
_stack_size_lock = threading.Lock()


class Overseer(Grader, Protocol):
    def attend(self) -> object:
        """Called on the instance's thread soon after each tick. It may raise `Stop`."""


class Interpreter:
    """The compiled code and the library, which instances share and cannot change."""

    def __init__(self) -> None:
        self.engine = new_engine()
        module = load_module(self.engine)
        with artifact("python-stdlib.zip").open("rb") as file:
            self.library = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        linker = wasmtime.Linker(self.engine)
        self._callbacks = [_link(linker, wanted) for wanted in module.imports]  # kept alive
        self.linked = linker.instantiate_pre(module)

    def tick(self) -> None:
        """Make every running instance call its overseer."""
        self.engine.increment_epoch()

    def close(self) -> None:
        """Free them now: wasmtime's finalizers print errors if they run while Python exits."""
        self.linked.close()
        self.engine.close()


def start_thread(work: Callable[[], T]) -> tuple[threading.Thread, Future[T]]:
    """Run `work` on a new thread whose stack has room for an instance's and then our own calls."""
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    with _stack_size_lock:
        usual = threading.stack_size(STACK_BYTES + 4 * 2**20)
        try:
            thread.start()
        except RuntimeError as error:
            raise SandboxFault(f"no thread could be started: {error}") from error
        finally:
            threading.stack_size(usual)
    return thread, result


class Instance:
    """Belongs to the thread that made it, which must come from `start_thread`."""

    def __init__(
        self, interpreter: Interpreter, overseer: Overseer, max_bytes: int = 2**32
    ) -> None:
        _running.instance = self
        self.overseer = overseer
        self.system = System(self, overseer, interpreter.library)
        self.fault: BaseException | None = None
        self._store = store = wasmtime.Store(interpreter.engine)
        store.set_limits(memory_size=max_bytes, instances=1, memories=1, tables=1)
        store.set_epoch_deadline(_NEVER)
        self._exports: Any = interpreter.linked.instantiate(store).exports(store)
        self._memory = cast(wasmtime.Memory, self._exports["memory"])
        # wasmtime reserves all 4 GB of addresses, so the memory does not move as it grows.
        self._base = ctypes.addressof(self._memory.data_ptr(store).contents)
        self._known_size = 0
        ffi.wasmtime_store_epoch_deadline_callback(store.ptr(), _on_tick, None, _NO_FINALIZER)

    def size(self) -> int:
        self._known_size = self._memory.data_len(self._store)
        return self._known_size

    def grow_to(self, size: int) -> None:
        self._memory.grow(self._store, (size - self.size()) // PAGE)

    def read(self, address: int, size: int) -> bytes:
        return ctypes.string_at(self._checked(address, size), size)

    def write(self, address: int, data: bytes) -> None:
        ctypes.memmove(self._checked(address, len(data)), data, len(data))

    def call(self, function: str, *arguments: int) -> Any:
        """Call a function inside. Raises `Stop` if the code there exits, crashes or is stopped."""
        self._store.set_epoch_deadline(1)
        try:
            return self._exports[function](self._store, *arguments)
        except (wasmtime.Trap, wasmtime.WasmtimeError) as error:
            if self.fault:
                raise SandboxFault(repr(self.fault)) from self.fault
            raise Stop(str(error)) from None

    def run(self, source: str) -> None:
        """Run Python in the interpreter's `__main__`."""
        code = source.encode()
        address = self.call("host_alloc", len(code))
        self.write(address, code)
        self.call("turn", address, len(code))

    def signal(self, number: int) -> None:
        """Have Python run a signal's handler. It only sets a flag, so any moment is safe."""
        self._store.set_epoch_deadline(_NEVER)
        self._exports["PyErr_SetInterruptEx"](self._store, number)
        self._store.set_epoch_deadline(1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._store.close()
        del _running.instance, self.system

    def _checked(self, address: int, size: int) -> int:
        """Where some bytes of the instance's memory lie in ours. Nothing else may be touched."""
        end = address + size
        if not 0 <= address <= end or (end > self._known_size and end > self.size()):
            raise Stop
        return self._base + address


def _link(linker: wasmtime.Linker, wanted: wasmtime.ImportType) -> object:
    """Give the interpreter a function that it imports: `System`'s, or one that refuses."""
    signature, module, name = wanted.type, wanted.module.encode(), wanted.name or ""
    assert isinstance(signature, wasmtime.FuncType)
    answer: Callable[..., None] = getattr(System, name, _refuse)
    masks = [2**64 - 1 if str(kind) == "i64" else 2**32 - 1 for kind in signature.params]

    def call(_data: object, _caller: object, values: Any, _count: int) -> int:
        instance = _running.instance
        try:
            try:
                answer(instance.system, *[values[k].i64 & mask for k, mask in enumerate(masks)])
                values[0].i64 = 0
            except Failed as failure:
                values[0].i64 = failure.args[0]
        except BaseException as error:
            _note(instance, error)
            return _address(ffi.wasmtime_trap_new(b"stopped", 7))
        return 0

    callback = ffi.wasmtime_func_unchecked_callback_t(call)
    names = module, len(module), name.encode(), len(name)
    if ffi.wasmtime_linker_define_func_unchecked(
        linker.ptr(), *names, signature.ptr(), callback, None, _NO_FINALIZER
    ):
        raise SandboxFault(f"{name} could not be linked")
    return callback


def _refuse(*_: object) -> None:
    raise Failed(DENIED)


def _tick(_context: object, _data: object, next_ticks: Any, _kind: object) -> int:
    instance = _running.instance
    try:
        instance.overseer.attend()
    except BaseException as error:
        _note(instance, error)
        return _address(ffi.wasmtime_error_new(b"stopped"))
    next_ticks[0] = 1
    return 0


_on_tick = ctypes.CFUNCTYPE(
    ctypes.c_size_t,
    ctypes.POINTER(ffi.wasmtime_context_t),
    ctypes.c_void_p,
    ctypes.POINTER(ctypes.c_uint64),
    ctypes.POINTER(ffi.wasmtime_update_deadline_kind_t),
)(_tick)


def _note(instance: Instance, error: BaseException) -> None:
    """Keep an error of our own, so that the end of the instance is not taken for a crash."""
    if not isinstance(error, Stop | wasmtime.Trap):
        instance.fault = error


def _address(pointer: Any) -> int:
    return ctypes.addressof(pointer.contents)
