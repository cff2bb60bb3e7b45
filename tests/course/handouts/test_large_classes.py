import os
import shutil

from grader.course.handouts import folders as handouts
from tests.courses import CODE, GAIN, make_course


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("*/*")}


def test_workers_write_the_same_handouts_as_one_process(tmp_path, monkeypatch):
    items = GAIN + CODE + '[[item]]\nid = "q2"\nkind = "gini"\n'
    alone, shared = (make_course(tmp_path / name, items, students=9) for name in "ab")
    shutil.copy(alone.folder / "secret", shared.folder)
    alone.run("generate", "hw1", "--variants", 1, "--out", alone.scratch / "out")

    monkeypatch.setattr(handouts, "WORTH_WORKERS", 9)
    monkeypatch.setattr(handouts, "SHARE", 2)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(handouts, "named_papers", None)  # so only the workers can do it
    shared.run("generate", "hw1", "--variants", 1, "--out", shared.scratch / "out")

    assert len(written := contents(shared.scratch / "out")) == 30
    assert written == contents(alone.scratch / "out")
