import json
import tomllib
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

import pytest

from grader.sandbox.limits import Limits
from tests.commands import need
from tests.marking.code.helpers import LIMITS, confined, mark

SAMPLES = {
    f"{path.stem}/{name}": sample
    for path in sorted(Path(__file__).with_name("corpus").glob("*.toml"))
    for name, sample in tomllib.loads(path.read_text(encoding="utf-8")).items()
}
CREDIT = {"correct": 1, "follow-through": 1, "partial": 0.7}


def files_of(sample):
    files = {name: text.encode() for name, text in sample.get("files", {}).items()}
    if "cells" in sample:
        cells = [{"cell_type": "code", "source": c.splitlines(True)} for c in sample["cells"]]
        cells.insert(0, {"cell_type": "markdown", "source": ["# Lista 1"]})
        return files | {"Lista 1.ipynb": json.dumps({"cells": cells, "nbformat": 4}).encode()}
    text = sample["code"].replace("\n", sample.get("newline", "\n"))
    return files | {"solution.py": text.encode(sample.get("encoding", "utf-8"))}


def items_of(sample):
    return {name: sample.get("tasks", {}).get(name, name) for name in sample["expect"]}


def limits_of(sample):
    loops = "while True" in sample.get("code", "") or "!timeout" in str(sample["expect"])
    return Limits(0.3, 3) if loops else LIMITS


@pytest.mark.usefixtures("each_sandbox")
@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_a_sample_gets_its_marks(sample):
    need(find_spec(sample.get("needs", "numpy")), sample.get("needs"))
    expectations = " ".join(sample["expect"].values())
    need(confined() or "!memory" not in expectations, "the sandbox")

    marks = mark(files_of(sample), items_of(sample), limits_of(sample))

    for name, got in marks.items():
        verdict, *named = sample["expect"][name].split()
        failure = [f"!{got.failure}"] if got.failure else []
        assert (got.verdict, sorted([*got.mistakes, *failure])) == (verdict, sorted(named)), got
        assert got.credit == CREDIT.get(verdict, 0)
        assert verdict == "correct" or got.note.en != got.note.pt
        json.dumps(asdict(got), allow_nan=False)
    feedback = "\n".join(got.note.en for got in marks.values() if got.note)
    for words in sample.get("says", ()):
        assert words in feedback
