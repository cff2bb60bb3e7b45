import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from exercises.refusal import Refusal
from grader.course.autograding import dask_executor as cluster
from grader.course.autograding.dask_executor import cluster_runner
from grader.course.autograding.jobs import load_jobs
from grader.course.course import Course
from tests.course.autograding.clusters import NO_SANDBOX, OLD_VERSION
from tests.courses import CODE, ENTROPY, GAIN, RIGHT, UNWEIGHTED, make_course, wait_for
from tests.web.sites import serving

WATCHED = """
import itertools, pathlib, time
from grader.marking import job

def run(*args, run=job._run, calls=itertools.count()):
    if next(calls) == {after}:
        pathlib.Path("holding").touch()
        while not pathlib.Path("go").exists():
            time.sleep(0.01)
    return run(*args)

job._run = run
"""
"""A worker that stops in the middle of its work, until it is told to go on."""


def small_class(tmp_path, students):
    course = make_course(tmp_path, GAIN + CODE, students=students)
    programs = [ENTROPY, ENTROPY.replace("log2", "log"), ENTROPY.replace(" if c)", ")")]
    files = {}
    for k, id in enumerate(course.students):
        files[f"{id}/answers.txt"] = [RIGHT, UNWEIGHTED][k % 2]
        files[f"{id}/solution.py"] = programs[k % 3]
    course.run("generate", "hw1", "--out", course.scratch / "handouts")
    return course, course.batch(files)


def start_batch(course, batch, dask):
    command = course.command("grade", "hw1", batch, "--scheduler", dask.address, "--json")
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_a_worker_killed_in_a_batch_changes_no_mark(dask, tmp_path):
    course, batch = small_class(tmp_path, 40)
    twin = replace(course, folder=shutil.copytree(course.folder, tmp_path / "twin"))
    local = twin.json("grade", "hw1", batch, "--jobs", 1)
    dask.start_workers("doomed", setup=WATCHED.format(after=2))
    dask.start_workers("survivor", options=["--nthreads", "3", "--nanny"])

    with start_batch(course, batch, dask) as process:
        wait_for((tmp_path / "holding").exists)
        dask.kill("doomed")
        printed, _ = process.communicate(timeout=120)

    assert json.loads(printed) == local
    assert len({result["points"] for result in local["results"]}) > 3
    assert (course.count("attempts"), course.count("marks")) == (40, 80)
    assert course.run("regrade", "hw1", "--scheduler", dask.address).stdout == "Nothing changes.\n"


def test_unfit_workers_that_join_later_are_named_and_get_no_work(dask, tmp_path, caplog):
    dask.start_workers("first")
    with cluster_runner(dask.address, confined=True) as runner:
        dask.start_workers("stale", setup=OLD_VERSION)
        dask.start_workers("open", setup=NO_SANDBOX)
        wait_for(lambda: "Worker stale" in caplog.text and "Worker open" in caplog.text)
        futures = [runner.submit(os.getpid) for _ in range(30)]
        assert {future.result(60) for future in futures} == {dask.pid("first")}


def test_a_batch_goes_on_when_all_its_workers_are_replaced(dask, tmp_path):
    course, batch = small_class(tmp_path, 6)
    dask.start_workers("doomed", setup=WATCHED.format(after=1))
    with start_batch(course, batch, dask) as process:
        wait_for((tmp_path / "holding").exists)
        dask.start_workers("heir")
        dask.kill("doomed")
        printed, _ = process.communicate(timeout=120)
    assert json.loads(printed)["attention"] == []
    assert course.standing() == (6, 1, False)


@pytest.mark.parametrize("lost", ["only", "scheduler"])
def test_losing_the_cluster_stops_a_batch_and_the_next_run_finishes_it(
    dask, tmp_path, monkeypatch, lost
):
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 0.5)
    course, batch = small_class(tmp_path, 3)
    dask.start_workers("only", setup=WATCHED.format(after=0))
    with ThreadPoolExecutor() as pool:
        pool.submit(lambda: (wait_for((tmp_path / "holding").exists), dask.kill(lost)))
        refused = course.run("grade", "hw1", batch, "--scheduler", dask.address, status=1)
    assert "has lost its scheduler or its last worker" in refused.stderr
    assert (course.count("attempts"), course.count("marks")) == (3, 0)
    course.run("grade", "hw1", batch)
    assert course.standing() == (6, 1, False)


def test_marking_resumes_when_the_scheduler_is_started_again(dask, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    small = make_course(tmp_path, CODE)
    small.submit(ENTROPY, name="solution.py")
    dask.start_workers("before")
    with Course(small.folder) as course, cluster_runner(dask.address, confined=True) as runner:
        dask.kill("scheduler", "before")
        with monkeypatch.context() as briefly:
            briefly.setattr(cluster, "PATIENCE_SECONDS", 4)  # Dask's client gives up sooner
            with pytest.raises(Refusal, match="has lost its scheduler"):
                runner.collect(runner.start(load_jobs(course)))
        monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 120)
        dask.start_scheduler()
        dask.start_workers("after")
        (marked,) = runner.collect(runner.start(load_jobs(course)))
    assert (marked.state, marked.credit) == ("settled", 1)


def test_a_site_marks_on_the_cluster(dask, tmp_path):
    course = make_course(tmp_path, CODE)
    dask.start_workers("only", setup=WATCHED.format(after=0))
    with serving(course, "--scheduler", dask.address) as site:
        student = site.student()
        assert student.api("/api/sets/hw1/attempts", {"solution.py": ENTROPY}).status == 202
        wait_for((tmp_path / "holding").exists)
        (tmp_path / "go").touch()
        student.settle()
    assert course.standing() == (1, 1, False)
