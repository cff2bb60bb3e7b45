"""All that code in the portable sandbox can ask of the world: our answers to WASI's system calls.

wasmtime's own WASI is not linked, so no path, descriptor or address from inside reaches the
operating system. There is one file, Python's library, and one socket, the channel to the grader.
"""

import struct
from collections.abc import Iterator
from mmap import mmap
from typing import Protocol

LIBRARY = "usr/local/lib/python315.zip"
FOLDERS = (".", "usr", "usr/local", "usr/local/lib")
ROOT, CHANNEL = 3, 4
MAX_OPEN_FILES = 64
MAX_TRANSFER = 2**18  # bytes in one call; C's library asks again for the rest
ENVIRONMENT = (b"PYTHONTZPATH=", b"JOBLIB_MULTIPROCESSING=0")

# WASI's numbers for errors, kinds of file, and the ways to open a file that would change it.
DENIED, BAD_DESCRIPTOR, INVALID, TOO_MANY, MISSING, NO_SEEK = 2, 8, 28, 33, 44, 70
DEVICE, FOLDER, FILE, SOCKET = 2, 3, 4, 6
CREATE_OR_TRUNCATE, RIGHT_TO_WRITE = 0b1001, 1 << 6


class Stop(Exception):
    """Ends the instance: it exited, gave an address outside its memory, or is no longer wanted."""


class Failed(Exception):
    """A system call fails inside with this error number."""


class Memory(Protocol):
    def read(self, address: int, size: int) -> bytes: ...
    def write(self, address: int, data: bytes) -> None: ...


class Grader(Protocol):
    """The other end of the channel, which also keeps the instance's time."""

    def now(self) -> float: ...
    def random(self, size: int) -> bytes: ...
    def sleep(self, seconds: float) -> None: ...
    def take_request(self, size: int) -> bytes: ...
    def give_reply(self, data: bytes) -> None: ...


class System:
    """One instance's open files. Each public method is the WASI call of its name.

    Any other call fails with `DENIED`, which Python raises as `PermissionError`.
    """

    def __init__(self, memory: Memory, grader: Grader, library: mmap) -> None:
        self._memory, self._grader, self._library = memory, grader, library
        self._kinds = {0: DEVICE, 1: DEVICE, 2: DEVICE, ROOT: FOLDER, CHANNEL: SOCKET}
        self._positions: dict[int, int] = {}

    def args_sizes_get(self, count: int, size: int) -> None:
        self._put(count, "I", 0)
        self._put(size, "I", 0)

    def args_get(self, pointers: int, text: int) -> None:
        pass

    def environ_sizes_get(self, count: int, size: int) -> None:
        self._put(count, "I", len(ENVIRONMENT))
        self._put(size, "I", sum(len(entry) + 1 for entry in ENVIRONMENT))

    def environ_get(self, pointers: int, text: int) -> None:
        for k, entry in enumerate(ENVIRONMENT):
            self._put(pointers + 4 * k, "I", text)
            self._memory.write(text, entry + b"\0")
            text += len(entry) + 1

    def clock_res_get(self, clock: int, result: int) -> None:
        self._put(result, "Q", 1000)

    def clock_time_get(self, clock: int, precision: int, result: int) -> None:
        self._put(result, "Q", int(self._grader.now() * 1e6) * 1000)

    def poll_oneoff(self, subscriptions: int, events: int, count: int, result: int) -> None:
        """Only a sleep: one subscription, to a clock."""
        tag, kind, nanoseconds, is_absolute = self._get(subscriptions, "QB15xQ8xH")
        if count != 1 or kind != 0:
            raise Failed(DENIED)
        self._grader.sleep(nanoseconds / 1e9 - (self._grader.now() if is_absolute else 0))
        self._put(events, "Q24x", tag)
        self._put(result, "I", 1)

    def random_get(self, address: int, size: int) -> None:
        for done in range(0, size, MAX_TRANSFER):
            self._memory.write(address + done, self._grader.random(min(size - done, MAX_TRANSFER)))

    def proc_exit(self, status: int) -> None:
        raise Stop

    def fd_prestat_get(self, descriptor: int, result: int) -> None:
        if descriptor != ROOT:
            raise Failed(BAD_DESCRIPTOR)
        self._put(result, "II", 0, 1)

    def fd_prestat_dir_name(self, descriptor: int, result: int, size: int) -> None:
        self._memory.write(result, b"/")

    def path_filestat_get(self, folder: int, flags: int, path: int, size: int, result: int) -> None:
        self._describe(self._kind_at(path, size), result)

    def path_open(self, *arguments: int) -> None:
        _folder, _lookup, path, size, flags, rights, _inherited, _mode, result = arguments
        if flags & CREATE_OR_TRUNCATE or rights & RIGHT_TO_WRITE:
            raise Failed(DENIED)
        if self._kind_at(path, size) != FILE:
            raise Failed(DENIED)
        free = next((n for n in range(CHANNEL + 1, MAX_OPEN_FILES) if n not in self._kinds), None)
        if free is None:
            raise Failed(TOO_MANY)
        self._kinds[free], self._positions[free] = FILE, 0
        self._put(result, "I", free)

    def fd_close(self, descriptor: int) -> None:
        if self._kind(descriptor) == SOCKET:
            raise Stop  # it could never answer again
        del self._kinds[descriptor]

    def fd_fdstat_get(self, descriptor: int, result: int) -> None:
        self._put(result, "B7xqq", self._kind(descriptor), -1, -1)

    def fd_filestat_get(self, descriptor: int, result: int) -> None:
        self._describe(self._kind(descriptor), result)

    def fd_seek(self, descriptor: int, offset: int, whence: int, result: int) -> None:
        if self._kind(descriptor) != FILE:
            raise Failed(NO_SEEK)
        origins = {0: 0, 1: self._positions[descriptor], 2: len(self._library)}
        position = (origins.get(whence, 0) + offset) % 2**64  # arguments arrive unsigned
        if position >= 2**63:
            raise Failed(INVALID)
        self._positions[descriptor] = position
        self._put(result, "Q", position)

    def fd_tell(self, descriptor: int, result: int) -> None:
        self.fd_seek(descriptor, 0, 1, result)

    def fd_read(self, descriptor: int, buffers: int, count: int, result: int) -> None:
        kind, data = self._kind(descriptor), b""
        address, size = next(self._buffers(buffers, count), (0, 0))
        if kind == SOCKET:
            data = self._grader.take_request(min(size, MAX_TRANSFER))
        elif kind == FILE:
            start = self._positions[descriptor]
            data = self._library[start : start + min(size, MAX_TRANSFER)]
            self._positions[descriptor] += len(data)
        self._memory.write(address, data)
        self._put(result, "I", len(data))

    def fd_write(self, descriptor: int, buffers: int, count: int, result: int) -> None:
        kind = self._kind(descriptor)
        address, size = next(self._buffers(buffers, count), (0, 0))
        if kind == SOCKET:
            size = min(size, MAX_TRANSFER)
            self._grader.give_reply(self._memory.read(address, size))
        elif kind != DEVICE:  # the standard streams drop what they are given
            raise Failed(DENIED)
        self._put(result, "I", size)

    def _buffers(self, buffers: int, count: int) -> Iterator[tuple[int, int]]:
        """The address and size of each buffer that is not empty. A call may use just the first."""
        for k in range(min(count, 16)):
            address, size = self._get(buffers + 8 * k, "II")
            if size:
                yield address, size

    def _kind(self, descriptor: int) -> int:
        if descriptor not in self._kinds:
            raise Failed(BAD_DESCRIPTOR)
        return self._kinds[descriptor]

    def _kind_at(self, address: int, size: int) -> int:
        path = self._memory.read(address, min(size, 256)).decode(errors="replace")
        if path != LIBRARY and path not in FOLDERS:
            raise Failed(MISSING)
        return FILE if path == LIBRARY else FOLDER

    def _describe(self, kind: int, result: int) -> None:
        self._put(result, "16xB7xQQ24x", kind, 1, len(self._library) if kind == FILE else 0)

    def _get(self, address: int, layout: str) -> tuple[int, ...]:
        layout = f"<{layout}"
        return struct.unpack(layout, self._memory.read(address, struct.calcsize(layout)))

    def _put(self, address: int, layout: str, *values: int) -> None:
        self._memory.write(address, struct.pack(f"<{layout}", *values))
