"""An instructor's questions.toml, and the options of the review kind."""

import re

import pytest

from exercises.kinds.review import KIND, review_kind
from exercises.library import load_library
from exercises.parts import Written
from exercises.problem import recipe, solve
from exercises.quiz.bank import load_bank
from exercises.refusal import Refusal
from grader.render.problems import block
from grader.render.terminal import problem_text
from tests.commands import ROOT, run

DOC = (ROOT / "docs" / "own-exercises.md").read_text(encoding="utf-8")
EXAMPLE = re.findall(r"```toml\n(.*?)```", DOC, re.DOTALL)[-1]
NEW = '[mine]\nsection = "3.3"\nask = "Why?"\nanswer = "Because."\n'
FORM = f"{NEW}[mine.closed.f]\n"


def test_the_docs_list_every_question_and_form():
    kinds = (ROOT / "docs" / "kinds.md").read_text(encoding="utf-8")
    for id, question in load_bank().items():
        forms = ", ".join(f"`{name}`" for name in question.closed)
        assert f"| `{id}` | {question.section} | {forms} |" in kinds


def test_the_docs_example_rewords_one_question_and_adds_another():
    bank = load_bank({"questions.toml": EXAMPLE})
    ours = load_bank()["pure-node"]
    assert bank["pure-node"].ask.text.pt == "Quando dizemos que um nó da árvore é puro?"
    assert bank["pure-node"].ask.text.en == ours.ask.text.en
    assert set(ours.closed) - set(bank["pure-node"].closed) == {"ranking"}
    kind = review_kind(bank)
    problem = recipe(kind, {"question": "leaf-label", "closed_form": "errors"}).draw(1)
    text = problem_text(problem, load_library(kind), "pt-BR")
    assert re.search(r"The leaf \(\d+, \d+\) has an error rate of \d,\d{3}", text)


def test_the_quiz_asks_a_courses_own_question(tmp_path):
    run("init", tmp_path)
    (tmp_path / "questions.toml").write_text(EXAMPLE, encoding="utf-8-sig")
    asked = run("--course", tmp_path, "quiz", "--question", "leaf-label", input="solution\n")
    assert "Which class does a mixed leaf predict?" in asked.stdout


def test_an_issued_problem_needs_no_bank():
    problem = recipe(review_kind(load_bank({"q": EXAMPLE})), {"question": "leaf-label"}).draw(2)
    assert solve(KIND, problem.data) == problem
    assert "fewest errors" in block(problem, load_library(), "solution", "en")


def test_an_instructors_html_and_braces_stay_text_and_a_formula_is_typeset():
    kind = review_kind(load_bank({"q": f'{FORM}right = ["<b>{{x}}"]\nwrong = ["\\\\(y\\\\)"]'}))
    html = block(recipe(kind, {"question": "mine"}).draw(0), load_library(kind), "solution", "en")
    assert "&lt;b&gt;{x}" in html
    assert "<mi>y</mi>" in html


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[mine", "not valid TOML"),
        ("[[question]]\nid = 1", "`[id]` line"),
        ('[pure-nod]\nask = "?"', "Did you mean `pure-node`?"),
        ('[mine]\nsection = "3.3"\nask = "?"', "question `mine`: `answer` is missing"),
        (NEW.replace('"3.3"', "3.10"), "put it in quotes"),
        (f'{NEW}hnt = "x"', "Did you mean `hint`?"),
        (f'{NEW}hint.pt-BR = "x"', "Portuguese is `pt`"),
        (f'{NEW}hint = " "', "`hint.en`"),
        (f'{NEW}[mine.closed]\nright = ["a"]', "give each closed form a name"),
        (f'{FORM}right = ["a"]', "question `mine`, form `f`: give at least one `right`"),
        (f'{FORM}right = ["a"]\nwrong = ["A"]', "listed twice"),
        (f'{FORM}right = [1]\nwrong = ["2"]', "double quotes"),
        (f'{FORM}order = ["a", "b"]', 'needs `type = "order"`'),
        (f'{FORM}type = "order"\norder = ["a", "b"]', "needs `ask`"),
        (f'{FORM}right = ["a"]\nwrong = [{{en = "b", mistake = "log1"}}]', "mean `log10`?"),
        (f'{FORM}numbers = "nod"\nright = ["a"]\nwrong = ["b"]', "Did you mean `node`?"),
        (f'{FORM}numbers = "node"\nright = ["{{gin}}"]\nwrong = ["b"]', "Did you mean `gini`?"),
    ],
)
def test_a_fault_is_refused_with_the_file_and_the_fix(text, words):
    with pytest.raises(Refusal, match=r"^questions\.toml") as refusal:
        load_bank({"questions.toml": text})
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"question": "pure-nod"}, "Did you mean `pure-node`?"),
        ({"question": "pure-node", "closed_form": "rank"}, "Did you mean `ranking`?"),
        ({"closed_form": "claim"}, "needs a `question`"),
        ({"question": "mine"}, 'form = "written"'),
    ],
)
def test_options_are_checked_against_the_bank(options, words):
    with pytest.raises(Refusal) as refusal:
        recipe(review_kind(load_bank({"q": NEW})), options)
    assert words in str(refusal.value)


def test_with_no_question_any_that_has_the_form_is_drawn():
    kind = review_kind(load_bank({"q": NEW}))
    closed, written = recipe(kind, {}), recipe(kind, {"form": "written"})
    assert {closed.draw(seed).data["question"] for seed in range(150)} == set(load_bank())
    assert "mine" in {written.draw(seed).data["question"] for seed in range(150)}


def test_a_written_form_carries_the_model_answer_and_the_rubric():
    [part] = recipe(KIND, {"question": "why-greedy", "form": "written"}).draw(0).parts
    assert isinstance(part, Written)
    assert part.answer == load_bank()["why-greedy"].answer.text
    assert len(part.rubric) == 3


def test_without_the_key_neither_json_nor_the_statement_holds_an_explanation():
    library = load_library()
    for seed in range(30):
        problem = recipe(KIND, {}).draw(seed)
        public = f"{problem.describe('q', 'en', key=False)}"
        public += problem_text(problem, library, "en", width=10_000)
        secrets = [option.why.en for option in problem.parts[0].options if option.why]
        for secret in (*secrets, problem.data["key"]["answer"]["en"], "'right'"):
            assert secret not in public
