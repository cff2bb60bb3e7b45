import sys

import pytest

from grader import __version__
from grader.course.autograding import dask_executor as cluster
from tests.course.autograding.clusters import (
    NO_PANDAS,
    NO_SANDBOX,
    NOT_INSTALLED,
    OLD_VERSION,
    Dask,
)
from tests.courses import CODE, ENTROPY, make_course


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path, CODE)


def grade(course, address, *options, status=1):
    batch = course.batch({"001.py": ENTROPY})
    done = course.run("grade", "hw1", batch, "--scheduler", address, *options, status=status)
    assert course.count("attempts") == (status == 0)
    return done.stderr


def test_each_unfit_worker_is_refused_by_name(dask, course):
    assert "has no workers" in grade(course, dask.address)
    dask.start_workers("stale", setup=OLD_VERSION)
    dask.start_workers("bare", setup=NOT_INSTALLED)
    dask.start_workers("open", setup=NO_SANDBOX)
    dask.start_workers("lean", setup=NO_PANDAS)
    lines = grade(course, dask.address).removeprefix("Error: ").splitlines()[:-1]
    reasons = {line.split()[1]: line for line in lines}
    assert f"it has treegrade 0.0.1, not {__version__}" in reasons["stale"]
    assert "it cannot run treegrade" in reasons["bare"]
    assert "it cannot confine code" in reasons["open"]
    assert "it lacks pandas, which" in reasons["lean"]

    dask.kill("stale", "bare", "lean")
    grade(course, dask.address, "--no-sandbox", status=0)
    assert course.standing() == (1, 1, False)


@pytest.mark.usefixtures("_extra")
def test_a_scheduler_that_is_absent_or_lacks_treegrade_is_refused(course, tmp_path, monkeypatch):
    with Dask(tmp_path) as dask:
        with monkeypatch.context() as briefly:
            briefly.setattr(cluster, "CONNECT_SECONDS", 0.2)
            assert f"Cannot reach a Dask scheduler at {dask.address}" in grade(course, dask.address)
        dask.start_scheduler(setup=NOT_INSTALLED)
        assert f"needs treegrade {__version__}" in grade(course, dask.address)


@pytest.mark.usefixtures("_extra")
@pytest.mark.parametrize(
    ("address", "cause"),
    [("127.0.0.1", "missing port"), ("", "missing port"), ("ftp://127.0.0.1:0", "scheme")],
)
def test_a_bad_address_is_refused(course, address, cause):
    assert cause in grade(course, address)


def test_a_missing_extra_is_named(course, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "'distributed>=" in grade(course, "tcp://127.0.0.1:0")


def test_local_workers_and_a_cluster_do_not_mix(course):
    assert "--jobs" in grade(course, "tcp://127.0.0.1:0", "--jobs", 2, status=2)
