"""Confines a child before it sees student code. The fork server prepares the filters once.

Both filters are needed: Landlock alone allows UDP, chmod and fork, and seccomp cannot check paths.
"""

import ctypes
import errno
import os
import resource
import signal
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

import py_landlock as landlock
import pyseccomp as seccomp
from py_landlock.abi import get_supported_fs

from grader.sandbox.inside.system_calls import checked, libc, open_pidfd, prctl, restrict_self

PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 4, 22, 38
SECCOMP_MODE_FILTER = 2
CAPABILITY_VERSION = 0x20080522
F_GETFD, F_SETFD, F_GETFL = 1, 2, 3
MAX_OPEN_FILES = 64

SYSTEM_CALLS = (
    "read readv pread64 write writev lseek close getdents64",  # on what is already open
    "stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getcwd",
    "brk mmap mremap munmap mprotect madvise futex",
    "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall exit exit_group",
    "clock_gettime clock_getres gettimeofday clock_nanosleep nanosleep getrusage times",
    # Not sched_yield, with which code could idle while it seems to wait for a core.
    "getpid gettid getuid geteuid getgid getegid getrandom uname sched_getaffinity",
)
SYSTEM_FILES = ("/dev/null", "/etc/ld.so.cache", "/usr/share/zoneinfo")


class _FilterProgram(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class Confinement:
    """Created in the fork server, which drops its privileges. Each child then calls `enter`."""

    def __init__(self, packages: Iterable[Path]) -> None:
        os.close(open_pidfd(os.getpid()))  # the grader needs pidfds, so fail early without them
        self._ruleset = _ruleset([*packages, *_python_files(), *map(Path, SYSTEM_FILES)])
        instructions = _system_call_filter()
        self._filter = _FilterProgram(len(instructions) // 8, instructions)
        self._server = os.getpid()
        pages = Path("/proc/self/statm").read_text(encoding="ascii").split()[0]
        self._size = int(pages) * resource.getpagesize()
        _limit(resource.RLIMIT_CORE, 0)
        _limit(resource.RLIMIT_NOFILE, MAX_OPEN_FILES)
        prctl(PR_SET_DUMPABLE, 0)
        prctl(PR_SET_NO_NEW_PRIVS, 1)
        # Root keeps its uid, since another user might be unable to read this Python.
        header, nothing = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
        checked(libc().capset(header, nothing))

    def enter(self, memory_mb: int) -> None:
        """Confine this process for good. Each object that it touches costs a copied page."""
        prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != self._server:
            raise OSError("the fork server has gone")
        _limit(resource.RLIMIT_AS, self._size + memory_mb * 2**20)
        restrict_self(self._ruleset)
        os.close(self._ruleset)
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(self._filter))


def _limit(kind: int, amount: int) -> None:
    """Set a resource limit, or keep a tighter one that the machine imposes."""
    ceiling = resource.getrlimit(kind)[1]
    amount = amount if ceiling == resource.RLIM_INFINITY else min(amount, ceiling)
    resource.setrlimit(kind, (amount, amount))


def _ruleset(readable: Iterable[Path]) -> landlock.RulesetFd:
    """A Landlock ruleset that refuses everything but reading these files and folders."""
    everything = get_supported_fs(landlock.get_abi_version())
    ruleset = landlock.create_ruleset(landlock.RulesetAttr(handled_access_fs=everything))

    def allow(path: Path, access: landlock.AccessFs) -> None:
        handle = os.open(path, os.O_PATH)
        landlock.add_rule(ruleset, landlock.PathBeneathAttr(access, handle))
        os.close(handle)

    read, listing = landlock.AccessFs.READ_FILE, landlock.AccessFs.READ_DIR
    allow(Path(sysconfig.get_path("stdlib")), listing)
    for path in readable:
        if path.exists():
            allow(path, read | listing if path.is_dir() else read)
    return ruleset


def _python_files() -> Iterator[Path]:
    """The standard library, and the shared libraries that its extension modules load."""
    # pyenv and conda keep site-packages, and so perhaps our keys, inside this folder.
    for entry in Path(sysconfig.get_path("stdlib")).iterdir():
        if entry.name not in ("site-packages", "dist-packages"):
            yield entry
    maps = os.fsdecode(Path("/proc/self/maps").read_bytes()).splitlines()
    mapped = {Path(line.split(maxsplit=5)[-1]) for line in maps}
    for folder in {file.parent for file in mapped if file.match("lib*.so*")}:
        # Each rule slows every child, so allow libc's folder whole, unless it holds Python too.
        if any(folder.glob("libc.so*")) and not any(folder.glob("python*")):
            yield folder
        else:
            yield from (file for file in folder.glob("*.so*") if file.is_file())


def _system_call_filter() -> bytes:
    """A seccomp program under which every call not listed fails as "permission denied"."""
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EACCES))
    for name in " ".join(SYSTEM_CALLS).split():
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:  # else this CPU lacks it
            rules.add_rule(seccomp.ALLOW, name)
    # Landlock before its third version lets O_TRUNC empty a file that is opened for reading.
    changing = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
    rules.add_rule(seccomp.ALLOW, "open", seccomp.Arg(1, seccomp.MASKED_EQ, changing, 0))
    rules.add_rule(seccomp.ALLOW, "openat", seccomp.Arg(2, seccomp.MASKED_EQ, changing, 0))
    for request in (F_GETFD, F_SETFD, F_GETFL):  # F_SETOWN could send a signal
        rules.add_rule(seccomp.ALLOW, "fcntl", seccomp.Arg(1, seccomp.EQ, request))
    reading, writing = os.pipe()  # which holds far more than the filter
    with os.fdopen(reading, "rb") as exported:
        with os.fdopen(writing, "wb") as pipe:
            rules.export_bpf(pipe)
        return exported.read()
