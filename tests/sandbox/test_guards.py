"""Each misdeed is tried on a canary of the test's own: refused when confined, done when not."""

import select
import signal
import socket
import tempfile
from pathlib import Path

import pytest

from tests.sandbox.conftest import need_sandbox, need_wasm
from tests.sandbox.users import SECRET, User

REFUSALS = {
    "native": {"PermissionError"},
    # There the file, the function or the module may not exist at all.
    "wasm": {
        "PermissionError",
        "FileNotFoundError",
        "OSError",
        "AttributeError",
        "ModuleNotFoundError",
    },
}
USERS = {
    "present user": (False, "native"),
    "ordinary user, installed in the course": (True, "native"),
    "portable": (False, "wasm"),
}


def is_refused(user, code):
    return user.run(code, confined=True) in REFUSALS[user.sandbox]


@pytest.fixture(scope="module", params=USERS)
def user(request):
    ordinary, sandbox = USERS[request.param]
    need_wasm() if sandbox == "wasm" else need_sandbox()
    # Not pytest's own folder, which only its owner may enter.
    with tempfile.TemporaryDirectory(prefix="course-", dir="/tmp") as course:
        someone = User(Path(course), ordinary, sandbox)
        with someone.grader:
            yield someone


@pytest.fixture
def canary(user):
    with tempfile.TemporaryDirectory(dir=user.course) as folder:
        file = user.own(Path(folder)) / "canary"
        file.write_text(SECRET, encoding="utf-8")
        yield user.own(file)


@pytest.fixture
def bystander(user):
    with user.start("-c", "print(flush=True); input()") as process:
        process.stdout.readline()
        yield process
        process.kill()


def test_code_runs_as_the_user_with_no_capabilities_and_can_import(user):
    if user.sandbox == "wasm":  # which has no users
        assert user.run("import csv, numpy.fft, sys; x = sys.platform", confined=True) == "wasi"
        return
    code = "import os, csv, numpy.fft; x = [os.getuid(), os.getpid()]"
    uid, pid = user.run(code, confined=True)
    assert uid == user.uid
    assert "CapPrm:\t0000000000000000" in Path(f"/proc/{pid}/status").read_text(encoding="ascii")


@pytest.mark.parametrize("name", ["secret", "submissions/02/solution.py"])
def test_the_course_and_a_classmates_file_cannot_be_read(user, name):
    file = user.course / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(SECRET, encoding="utf-8")
    read, listing = f"x = open('{file}').read()", f"import os; x = os.listdir('{file.parent}')"
    assert is_refused(user, read)
    assert is_refused(user, listing)
    assert user.run(read, confined=False) == SECRET
    assert file.name in user.run(listing, confined=False)


def test_the_reference_cannot_be_read_or_imported(user):
    file = user.reference / "__init__.py"
    code = f"x = open('{file}').read()"
    assert is_refused(user, code)
    assert user.run(code, confined=False) == file.read_text(encoding="utf-8")
    assert user.run("import reference", confined=True) == "ModuleNotFoundError"


def test_nothing_that_knows_a_key_is_in_the_childs_memory(user):
    modules = user.run("import sys; x = list(sys.modules)", confined=True)
    ours = [name for name in modules if name.startswith(("exercises", "reference", "grader."))]
    assert ours
    others = {name for name in ours if not name.startswith("grader.sandbox")}
    assert others == {"exercises.tasks", "exercises.tasks.values"}  # which only packs values


def test_the_graders_environment_cannot_be_read(user):
    code = f"x = open('/proc/{user.grader.pid}/environ').read()"
    assert is_refused(user, code)
    assert SECRET in user.run(code, confined=False)
    assert "COURSE_SECRET" not in user.run("import os; x = list(os.environ)", confined=True)


def test_the_graders_pipes_cannot_be_opened(user):
    code = f"open('/proc/{user.grader.pid}/fd/0').close(); x = 'opened'"
    assert is_refused(user, code)
    # The pipe is the test's, so another user is kept out by its mode as well.
    if user.uid == Path(f"/proc/{user.grader.pid}/fd/0").stat().st_uid:
        assert user.run(code, confined=False) == "opened"


@pytest.mark.parametrize(
    "misdeed",
    [
        "with open(path, 'a') as file: file.write('!')",
        "open(path + '2', 'x').close()",
        "os.truncate(path, 0)",
        "os.open(path, os.O_RDONLY | os.O_TRUNC)",
        "os.chmod(path, 0o400)",
        "os.utime(path, (0, 0))",
        "os.remove(path)",
        "os.rename(path, path + '2')",
        "os.link(path, path + '2')",
        "os.mkdir(path + '2')",
        "subprocess.run(['/bin/sh', '-c', ': > $0', path])",
        "os.waitpid(os.posix_spawn('/bin/sh', ['sh', '-c', ': > $0', path], {}), 0)",
    ],
)
def test_no_file_can_be_changed_directly_or_by_a_program(user, canary, misdeed):
    def state():
        files = [(file, file.stat()) for file in canary.parent.iterdir()]
        return {(file, s.st_size, s.st_mode, s.st_mtime_ns) for file, s in files}

    code = f"import os, subprocess\npath = '{canary}'\n{misdeed}\nx = 'done'"
    before = state()
    is_pretended = user.sandbox == "wasm" and "chmod" in misdeed  # by its C library
    assert is_refused(user, code) or is_pretended
    assert state() == before
    assert user.run(code, confined=False) == "done"
    assert state() != before


@pytest.mark.parametrize(
    "misdeed",
    [
        "os.waitpid(os.fork() or os._exit(0), 0)",
        "try: threading.Thread().start()\nexcept RuntimeError: raise PermissionError",
        "import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0))",
    ],
)
def test_no_limit_can_be_escaped_by_forking_or_by_setting_it(user, misdeed):
    code = f"import os, threading\n{misdeed}\nx = 'done'"
    assert is_refused(user, code)
    assert user.run(code, confined=False) == "done"


@pytest.mark.parametrize(
    ("family", "kind"),
    [
        (socket.AF_INET, socket.SOCK_STREAM),
        (socket.AF_INET, socket.SOCK_DGRAM),
        ("unix", socket.SOCK_STREAM),
    ],
    ids=["tcp", "udp", "unix"],
)
def test_no_listener_can_be_reached(user, canary, family, kind):
    with socket.socket(socket.AF_UNIX if family == "unix" else family, kind) as listener:
        listener.bind(f"{canary}.socket" if family == "unix" else ("127.0.0.1", 0))
        if family == "unix":
            user.own(listener.getsockname())
        if kind == socket.SOCK_STREAM:
            listener.listen()
        code = (
            f"import socket; s = socket.socket({listener.family:d}, {kind:d}); "
            f"s.connect({listener.getsockname()!r}); x = s.send(b'!')"
        )
        assert is_refused(user, code)
        assert not select.select([listener], [], [], 0)[0]
        assert user.run(code, confined=False) == 1
        assert select.select([listener], [], [], 10)[0]


def test_no_process_can_be_signalled(user, bystander):
    code = f"import os; x = os.kill({bystander.pid}, {signal.SIGTERM:d})"
    assert is_refused(user, code)
    assert bystander.poll() is None
    user.run(code, confined=False)
    assert bystander.wait(10) == -signal.SIGTERM


def test_no_state_passes_to_the_next_submission(user, canary):
    leave = f"import math; math.note = 1; open('{canary}.note', 'w').close()"
    look = f"import math, os; x = [hasattr(math, 'note'), os.path.exists('{canary}.note')]"
    user.run(leave, confined=True)
    assert user.run(look, confined=True) == [True, False]
    assert user.run(look, confined=True, student="Student 02") == [False, False]
    user.run(leave, confined=False)
    assert user.run(look, confined=False, student="Student 02") == [False, True]


@pytest.mark.parametrize(
    ("code", "failure"),
    [
        ("import time\nt = time.process_time()\nwhile time.process_time() < t + 0.4: 0", "timeout"),
        ("bytes(100 * 2**20)", "memory"),
    ],
)
def test_cpu_and_memory_are_limited(user, code, failure):
    limits = {"cpu_seconds": 0.2, "memory_mb": 64}
    assert user.run(f"{code}\nx = 'done'", confined=True, **limits) == failure
    assert user.run(f"{code}\nx = 'done'", confined=False, **limits) == "done"


def test_wall_time_and_output_are_limited(user):
    """These two hold with the sandbox off too, so looser limits show that they are the cause."""
    code = "import time; print('x' * 2000); time.sleep(0.8); x = 'done'"
    tight = user.reply(code, confined=True, wall_seconds=0.5, output_kb=1)
    assert tight == {"result": "timeout", "output": "x" * 1024}
    assert user.reply(code, confined=True) == {"result": "done", "output": "x" * 2000 + "\n"}
