"""What only the portable sandbox has: how it is chosen, its clock, its cache and its 32 bits."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from grader.marking.code.marker import mark_code
from grader.sandbox import forked, runner
from grader.sandbox.limits import Limits
from grader.sandbox.outcomes import CallResult, Forbidden, Returned, SandboxFault
from grader.sandbox.runner import SANDBOX, Sandbox
from tests.commands import COMMAND, run, run_json
from tests.courses import CODE, ENTROPY, make_course, write
from tests.exercises.tasks.labs import ON_FRAMES
from tests.exercises.tasks.test_labs import FRAMES
from tests.marking.code.helpers import asked, mark_one
from tests.sandbox.conftest import USUAL, answer, load, need_wasm, program

BRIEF = Limits(cpu_seconds=0.05, wall_seconds=0.2, memory_mb=32)
RUN = "import os, time\ndef f(code): exec(code); return 1"


@pytest.fixture(autouse=True)
def _portable(monkeypatch):
    monkeypatch.setenv(SANDBOX, "wasm")
    need_wasm()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    from grader.sandbox.wasm import cache

    monkeypatch.setenv(cache.CACHE, str(tmp_path / "memória"))
    return cache


def test_it_is_chosen_by_itself_where_the_native_one_cannot_run(monkeypatch):
    monkeypatch.delenv(SANDBOX)
    monkeypatch.setattr(forked, "command", lambda *_: [sys.executable, "-c", "exit('no Landlock')"])
    code = program("import sys\nf = lambda: sys.platform")
    with Sandbox() as sandbox, sandbox.load(code, USUAL, ["f"]) as session:
        assert (answer(session), sandbox.kind) == (Returned("wasi"), "wasm")


def test_doctor_names_it_and_its_own_libraries():
    found = run_json("doctor")
    assert (found["sandbox"]["kind"], found["libraries"]["pandas"]) == ("wasm", "3.0.6")


def test_without_the_extra_the_refusal_advises_it_first(tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "is_installed", lambda name: name != "wasmtime")
    said = make_course(tmp_path, CODE).submit(ENTROPY, name="a.py", status=1)
    assert "the `wasm` extra is not installed" in said
    assert said.index("works on any system") < said.index("--no-sandbox")


def test_a_bad_name_is_refused_even_for_ones_own_code(tmp_path, monkeypatch):
    monkeypatch.setenv(SANDBOX, "docker")
    said = run("check", write(tmp_path / "a.py", ENTROPY), status=1).stderr
    assert f"{SANDBOX} must be native or wasm, not 'docker'" in said


def test_workers_use_it(tmp_path):
    code = ENTROPY.replace("return", "return __import__('sys').platform == 'wasi' and")
    course = make_course(tmp_path, CODE, students=1)
    course.grade({"001.py": code}, "--jobs", 2)
    assert course.standing() == (1, 1, False)


def test_a_pandas_lab_is_graded_though_the_grader_has_no_pandas(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    monkeypatch.setattr(runner, "is_installed", lambda name: name != "pandas")
    result = make_course(tmp_path, FRAMES, students=1).submit(ON_FRAMES, name="a.py")
    assert result["points"] == result["max_points"] > 0


@pytest.mark.parametrize("stall", ["while n: pass", "time.sleep(60 * n)"])
def test_a_timeout_keeps_the_finished_cases_and_names_the_line(stall):
    with load(f"import time\ndef f(n):\n  print(n)\n  {stall}\n  return n", limits=BRIEF) as s:
        call = s.call("f", [[0], [1], [0]])
    assert (call.failure, call.outcomes, call.output) == ("timeout", (Returned(0),), "0\n1\n")
    assert call.place.source == stall


@pytest.mark.parametrize(
    ("code", "failure"),
    [
        ("sum(range(10**9))", "timeout"),
        ("os.read(4, 1)", "timeout"),
        ("while True: os.write(4, bytes(10**6))", "memory"),
        ("[0] * 10**10", "memory"),
        ("os.abort()", "crash"),
        ("os.close(4)", "crash"),
    ],
)
def test_a_failure_is_the_students_and_leaves_no_thread(code, failure):
    before = set(threading.enumerate())
    with load(RUN, limits=BRIEF) as session:
        assert session.call("f", [[code]]).failure == failure
        assert answer(session, "f", "") == Returned(1)
    assert set(threading.enumerate()) <= before


def test_time_in_which_the_machine_holds_it_up_is_not_counted(monkeypatch):
    with load(RUN, limits=BRIEF) as session:
        monkeypatch.setattr(os, "urandom", lambda size: time.sleep(0.5) or bytes(size))
        code = "t = time.time(); os.urandom(1); assert time.time() - t < 0.1"
        assert session.call("f", [[code]]) == CallResult((Returned(1),))


def test_a_failure_of_ours_is_nobodys_zero(monkeypatch):
    from grader.sandbox.wasm.child import WasmChild

    monkeypatch.setattr(WasmChild, "sleep", lambda *_: 1 / 0)
    mark = mark_one("import time\ndef entropy(counts): time.sleep(1)", "entropy")
    assert mark.verdict == "error"
    assert "ZeroDivisionError" in mark.detail["fault"]


def test_closing_the_sandbox_during_a_call_gets_nobody_blamed():
    with Sandbox() as sandbox, sandbox.load(program(RUN), USUAL, ["f"]) as session:
        threading.Timer(0.05, sandbox.close).start()
        assert session.call("f", [["time.sleep(0.5)"]]) == CallResult((Returned(1),))


def test_a_command_ends_with_nothing_to_say(tmp_path):
    command = [*COMMAND, "check", write(tmp_path / "a.py", ENTROPY)]
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""


def test_instances_that_run_at_once_share_nothing():
    def count(n):
        with load(f"import math\nmath.seen = [*getattr(math, 'seen', []), {n}]\n{look}") as session:
            return answer(session).value

    look = "f = lambda: math.seen"
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count, range(8))) == [[n] for n in range(8)]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("(np.array([90_000, 1]) ** 2).sum()", 8_100_000_001),
        ("(np.asarray([-90_000, 1], dtype=int) ** 2).sum()", 8_100_000_001),
        ("np.array([90_000], dtype='int32').itemsize", 4),
        ("np.repeat([7, 8], np.array([1, 2], dtype='int64'))", [7, 8, 8]),
        ("np.bincount(np.array([0, 1, 1], dtype='int64'))", [1, 2]),
        ("(depth := lambda n: n and sum(depth(n - 1) + 1 for _ in 'a'))(450)", 450),
        ("list({'sunny', 'rain', 'overcast', 'yes', 'no'})", None),
        ("[random.random(), np.random.rand(), np.random.randint(100)]", None),
    ],
)
def test_results_are_those_of_a_64_bit_python(expression, value):
    code = f"import random, numpy as np\ndef f(): return {expression}"
    with load(code, confined=False) as plain, load(code) as portable:
        assert answer(portable) == answer(plain)
        assert value is None or answer(portable) == Returned(value)


@pytest.mark.parametrize(
    "test",
    [
        "isinstance(np.bincount([1]).argmax(), np.int64)",
        "np.array(counts).dtype in ('int64', 'float64')",
        "np.array(counts, 'i8').dtype == int",
        "np.issubdtype(np.dtype('i8'), int)",
        "fails(lambda: np.errstate(all='raise')(np.log2)(0))",
        "fails(lambda: warnings.simplefilter('error') or np.log2(0))",
        "np.choose(np.array([0], 'i8'), [1, 2])",
        "np.array([1]).repeat(np.array([1], 'i8'))",
    ],
)
def test_code_that_may_fail_only_here_gets_no_mark(test):
    fails = "def fails(f):\n  try: f()\n  except (ArithmeticError, Warning): return True\n"
    code = ENTROPY.replace("    total", f"    assert {test}\n    total")
    code = f"import warnings, numpy as np\n{fails}{code}"
    assert mark_code([asked("entropy")], {"a.py": code.encode()}, USUAL, confined=False)[0].credit
    assert mark_one(code, "entropy").verdict == "error"


def test_such_a_grade_is_listed_and_provisional_until_it_is_settled(tmp_path):
    course, numpy = make_course(tmp_path, CODE), "import numpy as np\n"
    graded = course.grade(
        {
            "001.py": numpy + ENTROPY.replace("if c)", "if c) * (np.int_ is np.int64)"),
            "002.py": numpy + ENTROPY + "wide = np.int64\n",
            "003.py": numpy + ENTROPY.replace("log2", "log") + "np.ones(1, dtype=np.int64) # int64",
        }
    )
    [listed] = graded["attention"]
    assert "earns 0% in the portable sandbox, where `np.int64`" in listed["reason"]
    assert [row["provisional"] for row in course.grades().values()] == [True, False, False]
    course.run("override", "hw1", "c1", "--student", "001", "--points", 1, "--reason", "Read it")
    assert course.standing() == (1, 1, False)


def test_a_function_that_we_adapt_can_still_be_forbidden():
    with load("from numpy import array\ndef f(): return array([1])") as session:
        assert isinstance(answer(session, forbid=["numpy"]), Forbidden)


def test_no_address_or_path_from_inside_reaches_the_machine(tmp_path):
    """As if the code had taken over its interpreter, and made system calls of its own."""
    from grader.sandbox.wasm import instance, system

    canary = write(tmp_path / "canary", "secret")
    interpreter = instance.Interpreter()

    def misbehave():
        with instance.Instance(interpreter, None) as inside:
            for address in (inside.size() - 4, 2**32 - 1):
                with pytest.raises(system.Stop):
                    inside.system.fd_filestat_get(system.ROOT, address)
                with pytest.raises(system.Stop):
                    inside.system.fd_write(system.CHANNEL, address, 1, 0)
            for path in (str(canary), f"{system.LIBRARY}/{'../' * 20}{canary}", ".."):
                inside.write(0, path.encode())
                with pytest.raises(system.Failed):
                    inside.system.path_open(system.ROOT, 1, 0, len(path), 0, 0, 0, 0, 1024)

    instance.start_thread(misbehave)[1].result()
    interpreter.close()


def test_the_library_cannot_be_changed_or_opened_without_end():
    code = "import sys\ndef f(mode, n): return len([open(sys.path[0], mode) for _ in range(n)])"
    with load(code) as session:
        read, *refused = session.call("f", [["rb", 1], ["r+b", 1], ["wb", 1], ["rb", 99]]).outcomes
    assert read == Returned(1)
    assert [outcome.type_name for outcome in refused] == [*["PermissionError"] * 2, "OSError"]


def test_workers_that_start_at_once_make_a_file_once(cache, tmp_path):
    script = f"""if True:
        import time
        from {cache.__name__} import cached
        def make(file):
            print("made")
            with file.open("wb", buffering=0) as stream:
                stream.write(b"wh"), time.sleep(0.5), stream.write(b"ole")
        print(cached("code", make).read_text())
    """
    command = [sys.executable, "-c", script]
    workers = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    said = b"".join(worker.communicate()[0] for worker in workers)
    assert sorted(said.split()) == [b"made", *[b"whole"] * 3]


@pytest.mark.parametrize("damage", [b"", b"cod", b"coda"])
def test_a_damaged_file_is_made_again(cache, damage):
    cache.cached("a", lambda file: file.write_bytes(b"code")).write_bytes(damage)
    assert cache.cached("a", lambda file: file.write_bytes(b"code")).read_bytes() == b"code"


def test_a_file_that_was_cut_short_is_never_used(cache):
    with pytest.raises(ZeroDivisionError):
        cache.cached("a", lambda file: file.write_bytes(b"co") / 0)
    assert cache.cached("a", lambda file: file.write_bytes(b"code")).read_bytes() == b"code"


def test_only_files_long_unused_are_cleared_away(cache):
    old, recent = (cache.cached(name, lambda file: file.touch()) for name in "ab")
    os.utime(old, (0, 0))
    cache.cached("c", lambda file: file.touch())
    assert (old.exists(), recent.exists()) == (False, True)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has access lists, not modes")
def test_a_folder_that_others_can_write_is_refused(cache):
    cache.cached("a", lambda file: file.touch()).parent.chmod(0o777)
    with Sandbox() as sandbox, pytest.raises(SandboxFault, match="open to other users"):
        sandbox.check()


def test_compiling_says_so_and_its_failure_is_ours(cache, tmp_path, monkeypatch, capsys):
    from grader.sandbox.wasm import child, engine  # noqa: F401 (or it would import the stand-in)

    monkeypatch.setattr(engine, "artifact", lambda name: write(tmp_path / name, "no module"))
    with Sandbox() as sandbox, pytest.raises(SandboxFault, match="compiling failed"):
        sandbox.check()
    assert "a few minutes, once" in capsys.readouterr().err
