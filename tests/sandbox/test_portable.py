"""What only the portable sandbox has: how it is chosen, its cache, and its system calls."""

import pytest

from grader.sandbox.outcomes import Returned
from grader.sandbox.runner import SANDBOX, warm_sandbox
from tests.sandbox.conftest import answer, load


@pytest.fixture(autouse=True)
def _portable(monkeypatch):
    monkeypatch.setenv(SANDBOX, "wasm")


def test_code_runs_in_webassembly_when_that_is_asked_for():
    with load("import sys\nf = lambda: sys.platform") as session:
        assert answer(session) == Returned("wasi")
    assert warm_sandbox().kind == "wasm"
