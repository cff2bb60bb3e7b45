"""A fault counts by its kind, also where it was stored before faults had one."""

import json

import pytest

from grader.course.grades.faults import Fault, load_faults


def test_a_fault_keeps_its_kind_whatever_its_words():
    fault = Fault("Other words.", "Outras palavras.", "unscanned", "q2")
    assert load_faults(json.dumps([vars(fault)])) == (fault,)


@pytest.mark.parametrize(
    ("words", "kind", "item"),
    [
        (
            "Some answers on the scanned paper are still to be checked by a person.",
            "unchecked",
            None,
        ),
        ("A page with answers to q2 has not been scanned.", "unscanned", "q2"),
        ("a.txt: A page with answers to q2 has not been scanned.", "unread", None),
    ],
)
def test_a_fault_stored_as_words_alone_gets_its_kind(words, kind, item):
    stored = json.dumps([{"en": words, "pt": "Palavras."}])
    assert load_faults(stored) == (Fault(words, "Palavras.", kind, item),)
