import os

import pytest
from hypothesis import HealthCheck, settings

from grader.sandbox.runner import SANDBOX
from tests import courses
from tests.commands import THOROUGH
from tests.postgres import private_server
from tests.sandbox.conftest import need_wasm

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# Or every command and server that a test starts would compile the whole program again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path_factory):
    """Keep the developer's course, language and practice record out of the tests."""
    monkeypatch.delenv("TREEGRADE_COURSE", raising=False)
    monkeypatch.delenv("TREEGRADE_DATABASE", raising=False)
    monkeypatch.setenv("TREEGRADE_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("COLUMNS", "200")


@pytest.fixture(params=["usual", "wasm"] if THOROUGH else ["usual"])
def each_sandbox(request, monkeypatch):
    """Under `make test-long`, runs a test a second time, in the portable sandbox."""
    if request.param == "wasm":
        need_wasm()
        monkeypatch.setenv(SANDBOX, "wasm")


@pytest.fixture(scope="session")
def _postgres_server():
    with private_server() as server:
        yield server


@pytest.fixture
def postgres(_postgres_server):
    """A real server, whose `new_database()` gives the URL of an empty database."""
    yield _postgres_server
    _postgres_server.drop_databases()


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, monkeypatch):
    """Runs a test on each database: every `make_course` in it uses the one that this names."""
    if request.param == "postgresql":
        server = request.getfixturevalue("postgres")
        monkeypatch.setattr(courses, "new_database", server.new_database)
    return request.param
