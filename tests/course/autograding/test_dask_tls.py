"""Follows docs/web.md: its commands make the certificates, and its file configures Dask."""

import os
import re
import shutil
import subprocess

import pytest

from tests.commands import ROOT, need
from tests.course.autograding.clusters import Dask
from tests.courses import CODE, ENTROPY, make_course, write

MANUAL = ROOT / "docs" / "web.md"


def block(word):
    blocks = re.findall(r"```\w*\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.S)
    return next(each for each in blocks if word in each)


def credentials(folder):
    """A new certificate and the settings that use it, as Dask's environment."""
    write(folder / "tls.yaml", block("require-encryption").replace("/etc/treegrade", str(folder)))
    subprocess.run(block("openssl"), shell=True, cwd=folder, check=True, capture_output=True)
    return {"DASK_CONFIG": str(folder / "tls.yaml")}


@pytest.mark.usefixtures("_extra")
def test_a_cluster_with_tls_marks_only_for_those_with_its_certificate(tmp_path):
    need(shutil.which("openssl"), "openssl")
    course, ours = make_course(tmp_path, CODE), credentials(tmp_path / "ours")

    def grade(address, environment):
        batch = course.batch({"001.py": ENTROPY})
        command = course.command("grade", "hw1", batch, "--scheduler", address)
        return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)

    with Dask(tmp_path, "tls", **ours) as dask:
        dask.start_scheduler()
        dask.start_workers("worker")
        for refused in (
            grade(dask.address, {}),
            grade(dask.address, credentials(tmp_path / "theirs")),
            grade(dask.address.replace("tls", "tcp"), {}),
        ):
            assert refused.stderr.startswith("Error: Cannot reach a Dask scheduler")
            assert "Traceback" not in refused.stderr
        assert course.count("attempts") == 0
        assert grade(dask.address, ours).stderr == ""
    assert course.standing() == (1, 1, False)
