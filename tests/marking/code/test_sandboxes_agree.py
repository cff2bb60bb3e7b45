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
    def marks(kind, arguments, mistakes):
        monkeypatch.setenv(SANDBOX, kind)
        need_wasm() if kind == "wasm" else need_sandbox()
        found = mark(*arguments).values()
        return [(m.verdict, m.credit, m.failure, mistakes and m.mistakes) for m in found]

    def compare(*arguments, mistakes=True):
        portable = marks("wasm", arguments, mistakes)
        assert portable == marks("native", arguments, mistakes), arguments[0]

    return compare


@pytest.mark.parametrize("name", SAMPLES if THOROUGH else QUICK)
def test_on_the_samples(compare, name):
    compare(files_of(SAMPLES[name]), items_of(SAMPLES[name]), limits_of(SAMPLES[name]))


@pytest.mark.parametrize("item", ITEMS if THOROUGH else ["best_threshold"])
def test_on_the_model_solutions_their_mutants_and_learners_faults(compare, item):
    model = part_of(**ITEMS[item]).answer.en
    for code in [model, *learners_faults(item).values()][: None if THOROUGH else 4]:
        compare(code, {item: ITEMS[item]}, Limits(1))
    # Some mutants return only rounding errors, which `sum` no longer makes since Python 3.12, or
    # depend on the order of a set of floats. Their mistakes may then get other names.
    for code in mutations(model) if THOROUGH else ():
        compare(code, {item: ITEMS[item]}, Limits(1), mistakes=False)
