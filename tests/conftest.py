import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path_factory):
    """Keep the developer's course, language and practice record out of the tests."""
    monkeypatch.delenv("TREEGRADE_COURSE", raising=False)
    monkeypatch.delenv("TREEGRADE_DATABASE", raising=False)
    monkeypatch.setenv("TREEGRADE_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("COLUMNS", "200")
