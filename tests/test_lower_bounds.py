"""`.ci/run` tries the lowest version of each dependency. Its list of tests must keep up."""

import re
import tomllib

from tests.commands import ROOT

LISTED = (ROOT / ".ci/lowest-versions.txt").read_text(encoding="utf-8")


def test_each_dependency_has_a_lower_bound_and_tests_that_try_it():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    optional = [each for name in extras.keys() - {"test", "lint"} for each in extras[name]]
    named = re.findall(r"[\w-]+", " ".join(re.findall(r"^#.*", LISTED, re.MULTILINE)))
    for requirement in project["dependencies"] + optional:
        assert ">=" in requirement or "==" in requirement
        assert re.match(r"[\w-]+", requirement)[0] in named


def test_each_listed_test_exists():
    listed = re.findall(r"^(tests/\S+?\.py)(?:::(\w+))?", LISTED, re.MULTILINE)
    assert listed
    for path, name in listed:
        assert (f"def {name}(" if name else "def test_") in (ROOT / path).read_text("utf-8")
