"""A class that was issued the bank's earlier words reads today's, and is told of no correction."""

from dataclasses import replace
from functools import cache

import pytest

from exercises.kinds.review import KIND, Data, review_kind
from exercises.library import load_library
from exercises.problem import recipe
from exercises.quiz.bank import FOLDER, load_bank
from exercises.quiz.former_words import passages
from exercises.quiz.issued import is_replaced, reworded, todays_key
from exercises.text import LANGUAGES
from grader.render.terminal import problem_text

BANK, LIBRARY = load_bank(), load_library()
SOURCE = "\n".join(path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob("*.toml")))
FORMS = [(id, name) for id, question in BANK.items() for name in (None, *question.closed)]


@cache
def earlier_bank():
    source = SOURCE
    for old, new in reversed(passages().items()):
        source = source.replace(new, old)
    return load_bank({"earlier.toml": source})


def draw(kind, id, name, seed=0):
    form = {"closed_form": name} if name else {"form": "written"}
    return recipe(kind, {"question": id, **form}).draw(seed)


def test_no_former_passage_is_still_in_the_bank():
    assert [old for old in passages() if old in SOURCE] == []


@pytest.mark.parametrize(("id", "name"), FORMS)
def test_our_rewording_gives_no_erratum_no_notice_and_no_new_key(id, name):
    for seed in range(4):
        issued, today = (draw(k, id, name, seed) for k in (review_kind(earlier_bank()), KIND))
        shown = reworded(issued, BANK).data
        assert all(shown.get(x) == today.data.get(x) for x in ("ask", "prompt", "claim", "choices"))
        first_release = {key: value for key, value in issued.data.items() if key != "drawn_from"}
        for problem in issued, replace(issued, data=first_release):
            data = Data.model_validate(problem.data)
            assert reworded(problem, BANK).errata == ()
            assert not is_replaced(data, BANK)
            assert todays_key(data, BANK) == data.key


def test_an_instructors_correction_is_still_an_erratum_in_its_language_alone():
    issued = draw(review_kind(earlier_bank()), "better-criterion", None)
    bank = load_bank({"questions.toml": '[better-criterion]\nask.pt = "Qual é o melhor?"'})
    [erratum] = reworded(issued, bank).errata
    assert erratum.before.en == erratum.after.en
    assert (erratum.before.pt, erratum.after.pt) == (issued.data["ask"]["pt"], "Qual é o melhor?")


@pytest.mark.parametrize("lang", LANGUAGES)
def test_a_closed_form_is_not_shown_under_the_open_question(lang):
    for id, name in FORMS:
        problem, ask = draw(KIND, id, name), BANK[id].ask.text.to(lang)
        assert (ask in problem_text(problem, LIBRARY, lang, width=999)) == (name is None)
        assert not name or ask in problem_text(problem, LIBRARY, lang, "solution", width=999)


def test_a_question_that_sets_a_scene_stays_above_its_closed_form():
    bank = load_bank({"questions.toml": '[pure-node]\nask = "A node is (9, 0). Is it pure?"'})
    problem = draw(review_kind(bank), "pure-node", "claim")
    assert problem_text(problem, LIBRARY, "en").startswith("A node is (9, 0).")
