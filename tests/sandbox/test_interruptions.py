"""What the machine does to a process costs the student nothing; what the code does is theirs."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import pytest

from grader.course.autograding.executors import local_runner
from grader.sandbox import stopwatch
from grader.sandbox.limits import Limits
from grader.sandbox.outcomes import CallResult, Returned
from grader.sandbox.process import Child
from grader.sandbox.runner import Sandbox
from tests.courses import CODE, ENTROPY, make_course
from tests.marking.code.helpers import mark
from tests.sandbox.conftest import answer, load, need_sandbox, program

BRIEF = Limits(wall_seconds=0.4)
SOURCE = """
    import ctypes, os, signal, time
    def pid(): return os.getpid()
    def f(code, data=None): exec(code); return 1
"""
RIGHT = CallResult((Returned(1),))
either_way = pytest.mark.parametrize("confined", [True, False], ids=["confined", "plain"])


@pytest.fixture(autouse=True)
def _linux():
    need_sandbox()


@contextmanager
def signal_later(seconds, pid, number):
    timer = threading.Timer(seconds, os.kill, [pid, number])
    timer.start()
    yield
    timer.join()


@contextmanager
def before_requests(number, which=None):
    """Send a signal to the process that is about to get each request, or only the nth one."""
    send, requests = Child.send, count()

    def signal_and_send(child, *arguments):
        if which in (next(requests), None):
            os.kill(child.pid, number)
        send(child, *arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Child, "send", signal_and_send)
        yield requests


@either_way
def test_a_pause_is_not_counted_even_while_a_large_request_is_sent(confined):
    with load(SOURCE, ["pid", "f"], BRIEF, confined) as session:
        pid = answer(session, "pid").value
        for data in ("", "x" * 2_000_000):
            os.kill(pid, signal.SIGSTOP)
            with signal_later(0.9, pid, signal.SIGCONT):
                assert session.call("f", [["", data]]) == RIGHT
        assert answer(session, "pid").value == pid


@either_way
def test_waiting_for_a_core_is_not_counted(confined):
    work = "end = time.process_time() + 0.1\nwhile time.process_time() < end: pass"
    hog = "import time\nprint(flush=True)\nend = time.time() + 1.2\nwhile time.time() < end: pass"
    core = [max(os.sched_getaffinity(0))]
    with (
        load(SOURCE, ["pid", "f"], BRIEF, confined) as session,
        subprocess.Popen([sys.executable, "-c", hog], stdout=subprocess.PIPE) as rival,
    ):
        pid = answer(session, "pid").value
        os.setpriority(os.PRIO_PROCESS, pid, 19)
        os.sched_setaffinity(pid, core)
        os.sched_setaffinity(rival.pid, core)
        rival.stdout.readline()
        assert session.call("f", [[work]]) == RIGHT


@either_way
def test_a_process_that_is_killed_in_a_call_is_replaced(confined):
    with load(SOURCE, ["pid", "f"], confined=confined) as session:
        for number in (signal.SIGKILL, signal.SIGTERM, signal.SIGINT):
            pid = answer(session, "pid").value
            with signal_later(0.05, pid, number):
                assert session.call("f", [[f"while os.getpid() == {pid}: time.sleep(1)"]]) == RIGHT


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_mark_and_its_feedback_are_the_same_whichever_step_is_hit(number, monkeypatch):
    code, items = ENTROPY.replace(" if c)", ")") + "ready = print('hi')", {"entropy": "entropy"}
    with before_requests(0) as requests:
        usual = mark(code, items)
    steps = next(requests)
    assert usual["entropy"].credit == 0.7
    assert steps >= 4  # a load and a call, for the mark and again for the feedback
    monkeypatch.setattr(stopwatch, "PATIENCE_SECONDS", 0.4)
    for step in range(steps):
        with before_requests(number, step):
            assert mark(code, items) == usual


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_work_that_can_never_run_is_provisional_until_it_does(tmp_path, number, monkeypatch):
    course = make_course(tmp_path, "attempts = 1\n" + CODE, students=1)
    with before_requests(number), monkeypatch.context() as patch:
        patch.setattr(stopwatch, "PATIENCE_SECONDS", 0.1)
        (listed,) = course.grade({"001.py": ENTROPY}, "--jobs", 1)["attention"]
    assert "we failed to mark c1 (the process that ran the code was " in listed["reason"]
    assert course.standing() == (None, 1, True)
    course.grade({"001.py": ENTROPY}, "--jobs", 1)
    assert course.standing() == (1, 1, False)


@pytest.mark.parametrize(
    ("code", "failure"),
    [
        ("os._exit(137)", "crash"),
        ("os._exit(-9)", "crash"),
        ("ctypes.string_at(0)", "crash"),
        ("os.closerange(0, 64); time.sleep(60)", "crash"),
        ("time.sleep(60)", "timeout"),
        ("while True: time.sleep(0.001)", "timeout"),
        ("import threading; threading.Event().wait()", "timeout"),
        ("signal.signal(signal.SIGVTALRM, signal.SIG_DFL); time.sleep(60)", "timeout"),
    ],
)
def test_code_cannot_pass_its_own_end_off_as_ours(code, failure):
    with load(SOURCE, limits=BRIEF) as session, before_requests(0) as requests:
        assert session.call("f", [[code]]).failure == failure
    assert next(requests) == 1


def test_code_cannot_kill_or_hold_up_itself_and_blame_the_machine():
    kill, stop = "os.kill(os.getpid(), signal.SIGKILL)", "os.kill(os.getpid(), signal.SIGSTOP)"
    with load(SOURCE) as session:
        for code in (kill, stop, "os.sched_yield()"):
            assert answer(session, "f", code).type_name == "PermissionError"
    with load(SOURCE, confined=False) as session:
        alarm = "signal.setitimer(signal.ITIMER_REAL, 0.01); time.sleep(60)"
        for code in (kill, stop, alarm, "signal.raise_signal(signal.SIGTERM)"):
            assert session.call("f", [[code]]).failure == "crash"


def test_ended_processes_do_not_pile_up():
    with Sandbox() as sandbox:
        for _ in range(30):
            with sandbox.load(program(SOURCE), Limits(), ["pid", "f"]) as session:
                stat = Path(f"/proc/{answer(session, 'pid').value}/stat").read_text("ascii")
                assert session.call("f", [["os._exit(0)"]]).failure == "crash"
        server = stat.rpartition(")")[2].split()[1]
        assert len(Path(f"/proc/{server}/task/{server}/children").read_bytes().split()) < 5


def _die_once(marker):
    with suppress(FileExistsError):
        marker.touch(exist_ok=False)
        os.kill(os.getpid(), signal.SIGKILL)
    return "done"


def test_a_call_whose_worker_is_killed_is_made_again(tmp_path):
    with local_runner(1, code=False, confined=True) as runner:
        assert runner.call(_die_once, tmp_path / "died") == "done"
