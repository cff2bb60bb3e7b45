"""The native and the portable sandbox give the same marks. `make test-long` tries every program."""

import pytest

from grader.sandbox.limits import Limits
from grader.sandbox.runner import SANDBOX
from tests.commands import THOROUGH
from tests.exercises.tasks.mutants import ITEMS, learners_faults, mutations
from tests.marking.code.helpers import LIMITS, mark, part_of
from tests.marking.code.test_corpus import SAMPLES, files_of, items_of, limits_of
from tests.sandbox.conftest import need_sandbox, need_wasm

QUICK = [name for name, sample in SAMPLES.items() if limits_of(sample) == LIMITS][::10]


@pytest.fixture
def compare(monkeypatch):
    def marks(kind, *arguments):
        monkeypatch.setenv(SANDBOX, kind)
        need_wasm() if kind == "wasm" else need_sandbox()
        return [(m.verdict, m.credit, m.mistakes, m.failure) for m in mark(*arguments).values()]

    def compare(*arguments):
        assert marks("wasm", *arguments) == marks("native", *arguments), arguments[0]

    return compare


@pytest.mark.parametrize("name", SAMPLES if THOROUGH else QUICK)
def test_on_the_samples(compare, name):
    compare(files_of(SAMPLES[name]), items_of(SAMPLES[name]), limits_of(SAMPLES[name]))


@pytest.mark.parametrize("item", ITEMS if THOROUGH else ["best_threshold"])
def test_on_the_model_solutions_their_mutants_and_learners_faults(compare, item):
    model = part_of(**ITEMS[item]).answer.en
    programs = [model, *learners_faults(item).values(), *mutations(model)]
    for code in programs if THOROUGH else programs[:4]:
        compare(code, {item: ITEMS[item]}, Limits(1))
