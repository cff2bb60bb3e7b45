import pytest

from exercises.kinds.code import KIND
from exercises.library import Library
from exercises.problem import recipe
from exercises.refusal import Refusal
from exercises.tasks.catalogue import TASKS
from grader.render.problems import block


def statement(lang, **options):
    return block(recipe(KIND, options).draw(0), Library({"code": KIND}, {}), "statement", lang)


def test_with_no_options_any_task_is_drawn():
    assert {recipe(KIND, {}).draw(seed).data["task"] for seed in range(100)} == set(TASKS)


@pytest.mark.parametrize("pinned", [False, True])
def test_a_function_may_go_by_another_name(pinned):
    options = {"task": "gini", "function": "índice", "forbid": ["numpy"]}
    problem = (recipe(KIND, {}, options) if pinned else recipe(KIND, options)).draw(0)
    assert problem.data == options | {"section": "3.11"}
    [part] = problem.parts
    assert (part.id, part.task, part.forbid) == ("índice", "gini", ("numpy",))
    assert part.answer.en.startswith("def índice(counts):")


@pytest.mark.parametrize(
    ("options", "fix"),
    [
        ({"task": "entrop"}, "Did you mean `entropy`"),
        ({"function": "minha função"}, "write a Python name"),
        ({"function": "lambda"}, "write a Python name"),
        ({"function": "sum"}, "choose another"),
        ({"forbid": ["scikit-learn"]}, "as it is imported"),
    ],
)
def test_a_bad_option_is_refused_with_its_fix(options, fix):
    with pytest.raises(Refusal, match=fix):
        recipe(KIND, options)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("lang", ["en", "pt-BR"])
def test_the_statement_gives_the_signature_the_ban_and_the_marks(task, lang):
    page = statement(lang, task=task, function="f")
    for words in (f"f({TASKS[task].parameters})", "scipy.stats.entropy", "sklearn", "70%"):
        assert words in page
    assert "sklearn" not in statement(lang, task=task, forbid=[])
