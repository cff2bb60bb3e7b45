"""The assignment as check50 and pytest would mark it, with one process for each submission."""

import json
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from benchmarks.assignment import FUNCTIONS
from exercises.tasks.catalogue import TASKS
from exercises.tasks.selection import draw_hidden

REPORT = "report"
"""The file that a peer writes in the student's folder, beside their `solution.py`."""


@dataclass(frozen=True)
class Peer:
    """A command to run in a student's folder, and how many functions its report passes."""

    name: str
    command: tuple[str | Path, ...]
    passes: Callable[[str], int]


def check50(folder: Path, programs: Path) -> Peer:
    """check50 with `--dev`, which neither uploads nor looks for a newer version."""
    checks = (
        f'@check50.check()\ndef {function}():\n    """{function} is right"""\n'
        '    solution = check50.py.import_("solution.py")\n'
        f"{_loop(function, 'raise check50.Failure(str(args))')}"
        for function in FUNCTIONS
    )
    folder.mkdir()
    (folder / ".cs50.yml").write_text("check50: true\n", encoding="utf-8")
    source = "\n".join(["import check50\nimport check50.py\n", *checks])
    (folder / "__init__.py").write_text(source, encoding="utf-8")
    return Peer(
        "check50",
        (programs / "check50", "--dev", folder, "-o", "json", "--output-file", REPORT),
        lambda report: sum(check["passed"] is True for check in json.loads(report)["results"]),
    )


def pytest(folder: Path, bodies: Mapping[str, str] | None = None) -> Peer:
    """Plain pytest, with short tracebacks and no cache. `bodies` are another lab's tests."""
    bodies = bodies or {name: _loop(name, "raise AssertionError(args)") for name in FUNCTIONS}
    tests = (f"def test_{name}():\n{body}" for name, body in bodies.items())
    folder.mkdir()
    (folder / "pytest.ini").write_text("[pytest]\n", encoding="utf-8")
    path = folder / "test_solution.py"
    path.write_text("\n".join(["import solution\n", *tests]), encoding="utf-8")
    options = ("-q", "--tb=short", "-p", "no:cacheprovider", f"--junitxml={REPORT}")
    return Peer(
        "pytest",
        (sys.executable, "-m", "pytest", *options, path),
        lambda report: sum(not len(t) for t in ElementTree.fromstring(report).iter("testcase")),
    )


def _loop(function: str, fail: str) -> str:
    """A test's body, on cases drawn as treegrade draws its own."""
    cases = [(case.args, case.expected) for case in draw_hidden(TASKS[function].task(), 0)]
    return (
        f"    for args, expected in {cases!r}:\n"
        f"        if not abs(solution.{function}(*args) - expected) <= 1e-9:\n"
        f"            {fail}\n"
    )
