import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from grader.sandbox import forked
from grader.sandbox.limits import Limits
from grader.sandbox.outcomes import Returned, SandboxFault
from grader.sandbox.runner import PRETEND_NO_SANDBOX, SANDBOX, Sandbox, warm_sandbox, why_no_sandbox
from tests.courses import wait_for
from tests.sandbox.conftest import USUAL, answer, load, need_sandbox, program

SLEEPER = program("import os, time\ndef f(seconds):\n  time.sleep(seconds)\n  return os.getpid()")


def server_of(session):
    status = Path(f"/proc/{answer(session, 'f', 0).value}/stat").read_text(encoding="ascii")
    return int(status.rpartition(")")[2].split()[1])


def kill(pid):
    os.kill(pid, signal.SIGKILL)
    wait_for(lambda: ") Z " in Path(f"/proc/{pid}/stat").read_text(encoding="ascii"))


@pytest.fixture
def sandbox():
    need_sandbox()
    with Sandbox() as own:
        yield own


def test_a_server_that_died_between_submissions_is_replaced(sandbox):
    with sandbox.load(SLEEPER, USUAL, ["f"]) as session:
        first = server_of(session)
    kill(first)
    with sandbox.load(SLEEPER, USUAL, ["f"]) as session:
        assert session.loaded.problems == ()
        assert server_of(session) != first


def test_a_server_that_dies_during_a_call_gets_nobody_blamed(sandbox):
    with sandbox.load(SLEEPER, USUAL, ["f"]) as session:
        first = server_of(session)
        threading.Timer(0.05, os.kill, [first, signal.SIGKILL]).start()
        assert session.call("f", [[0.5]]).failure is None
        assert server_of(session) != first


def test_a_process_that_died_while_it_waited_for_code_gets_nobody_blamed(sandbox):
    with sandbox.load(SLEEPER, USUAL, ["f"]) as session:
        server, busy = server_of(session), str(answer(session, "f", 0).value)
        children = Path(f"/proc/{server}/task/{server}/children")
        wait_for(lambda: len(children.read_text(encoding="ascii").split()) == 2)
        (waiting,) = set(children.read_text(encoding="ascii").split()) - {busy}
    kill(int(waiting))
    with sandbox.load(SLEEPER, USUAL, ["f"]) as session:
        assert session.loaded.problems == ()


def test_a_server_that_cannot_start_is_our_fault_and_says_why(monkeypatch):
    need_sandbox()
    monkeypatch.setenv(SANDBOX, "native")
    monkeypatch.setattr(forked, "command", lambda *_: [sys.executable, "-c", "exit('no Landlock')"])
    with Sandbox() as broken, pytest.raises(SandboxFault, match="no Landlock"):
        broken.load(SLEEPER, USUAL, ["f"])


def test_closing_leaves_no_process_or_descriptor():
    need_sandbox()
    descriptors = set(Path("/proc/self/fd").iterdir())
    with Sandbox() as own, own.load(SLEEPER, USUAL, ["f"]) as session:
        pids = [server_of(session), answer(session, "f", 0).value]
    assert not any(Path(f"/proc/{pid}").exists() for pid in pids)
    assert set(Path("/proc/self/fd").iterdir()) <= descriptors


def test_threads_share_the_warm_sandbox_and_get_their_own_answers():
    def run(n):
        with load(f"f = lambda: {n}") as session:
            return answer(session).value, warm_sandbox()

    need_sandbox()
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(run, range(24))) == [(n, warm_sandbox()) for n in range(24)]


def test_with_no_sandbox_nothing_runs_unless_asked_to_run_unconfined(monkeypatch):
    monkeypatch.setenv(PRETEND_NO_SANDBOX, "1")
    assert PRETEND_NO_SANDBOX in why_no_sandbox()
    with pytest.raises(SandboxFault):
        warm_sandbox().load(SLEEPER, USUAL, ["f"])
    with load("f = lambda: 1", confined=False) as session:
        assert answer(session) == Returned(1)


def test_a_plain_subprocess_is_as_forgiving_and_has_a_time_limit():
    source = """
        import os
        input()
        os._exit(0)
        def f():
            while True: pass
        def g(x): return print('hi') or x.sum()
    """
    with load(source, "fg", Limits(wall_seconds=1), confined=False) as session:
        assert [problem.kind for problem in session.loaded.problems] == ["input", "crash"]
        assert session.call("f", [[]]).failure == "timeout"
        call = session.call("g", [[[1] * 50_000]], arrays=True)
    assert (call.outcomes, call.output) == ((Returned(50_000),), "hi\n")


def test_the_plain_path_needs_nothing_that_windows_lacks():
    script = """if True:
        import os, signal, socket, subprocess, sys
        sys.modules.update(dict.fromkeys(["resource", "fcntl", "py_landlock", "pyseccomp"]))
        for module, name in (os, "fork"), (os, "pidfd_open"), (socket, "send_fds"):
            vars(module).pop(name, None)
        import grader.sandbox.inside.worker
        from grader.sandbox.program import read_program
        from grader.sandbox.runner import Limits, Sandbox
        program = read_program({"a.py": b"f = lambda: 7"})
        with Sandbox(confined=False).load(program, Limits(), ["f"]) as session:
            print(session.call("f", [[]]).outcomes[0].value)
    """
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"7"
