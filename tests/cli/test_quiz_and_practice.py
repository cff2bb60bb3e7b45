"""`quiz` and `practice`, as a student uses them."""

import os
import re
import signal
import subprocess
from functools import partial
from pathlib import Path
from random import Random

import pytest

from exercises.library import load_library
from grader.course.practice.scheduler import next_problem
from grader.course.practice.store import lone_learner, tries
from grader.course.practice.topics import SEEDS, pose, quiz_topics
from tests.commands import COMMAND, run

LIBRARY = load_library()


def personal():
    return lone_learner(Path(os.environ["TREEGRADE_HOME"]))


def recorded():
    with personal() as learner:
        return [one.right for one in tries(learner)]


def quiz_parts(seed, asked=None):
    rng = Random(seed)
    asked = asked or quiz_topics(LIBRARY)
    return [pose(LIBRARY, topic, rng.randrange(SEEDS)).problem.parts[0] for topic in asked]


def first_parts(kind):
    """Those of the first problem of `practice KIND --seed 1`."""
    with personal() as learner:
        return next_problem(
            learner, LIBRARY, Random(1).randrange(SEEDS), kind
        ).exercise.problem.parts


def practise(kind, *lines, lang="en"):
    typed = "".join(f"{line}\n" for line in lines)
    return run("practice", kind, "--seed", 1, "--lang", lang, input=typed).stdout


def test_the_quiz_asks_the_five_in_order_and_scores_them():
    keys = "".join(f"{part.answer.en}\n" for part in quiz_parts(4))
    output = run("quiz", "--seed", 4, input=keys).stdout
    assert re.findall(r"of 5 · §([\d.]+)", output) == ["3.3", "3.4", "3.7", "3.11", "3.16"]
    assert output.count("Model answer.") == 5
    assert "Score: 5 of 5." in output
    assert recorded() == [True] * 5


def test_a_wrong_choice_is_explained_before_the_model_answer_in_portuguese():
    [part] = quiz_parts(1, ["review/many-values"])
    letter, option = next(x for x in zip("abcd", part.options, strict=True) if not x[1].right)
    arguments = "quiz", "--question", "many-values", "--seed", 1, "--lang", "pt-BR"
    output = " ".join(run(*arguments, input=f"z\n\n{letter}\n").stdout.split())
    assert output.count("Resposta (") == 3
    assert output.index(option.why.pt) < output.index("Resposta-modelo.")
    assert "Acertos: 0 de 1. Vale a pena reler: §3.17." in output
    assert recorded() == [False]


def test_the_whole_bank_can_be_skipped_through():
    output = run("quiz", "--all", input="skip\n" * 15).stdout
    assert "Question 15 of 15" in output
    assert recorded() == []


@pytest.mark.parametrize("command", ["quiz", "practice"])
@pytest.mark.parametrize("typed", [b"", b"sair\n", b"\xff\xfe\x1b[2J\n"])
def test_end_of_input_and_quit_leave_cleanly(command, typed):
    output = run(command, "--seed", 1, input=typed).stdout
    assert re.search("Score: 0 of 0|Your progress", output)
    assert "\x1b" not in output
    assert recorded() == []


def test_ctrl_c_leaves_with_the_score():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # A shell starts background jobs with SIGINT ignored, and their children inherit that.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        [*COMMAND, "quiz"], encoding="utf-8", preexec_fn=heed, **pipes
    ) as process:
        next(line for line in process.stdout if line.startswith("  A) "))
        process.send_signal(signal.SIGINT)
        assert "Score: 0 of 0." in process.stdout.read()
        assert (process.stderr.read(), process.wait()) == ("", 0)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["quiz", "--question", "pure"], "review/pure-node"), (["practice", "gian"], "gain")],
)
def test_an_unknown_name_is_refused_with_the_known_ones(arguments, words):
    assert words in run(*arguments, status=1).stderr


@pytest.mark.parametrize("kind", [kind for kind in LIBRARY.kinds if kind != "code"])
def test_every_kind_can_be_answered_right(kind):
    lines = [part.answer.pt + "\n" * (part.type == "tree") for part in first_parts(kind)]
    output = practise(kind, *lines, lang="pt-BR")
    assert "Tente de novo" not in output
    assert recorded() == [True]


def test_a_tree_keeps_its_indentation():
    (part,) = first_parts("tree")
    rules = [rule.split(" & ") for rule in part.answer.en.splitlines()]
    practise("tree", *("  " * k + piece for rule in rules for k, piece in enumerate(rule)), "")
    assert recorded() == [True]


def test_a_wrong_step_is_named_and_asked_again_after_a_hint():
    *steps, gain = first_parts("gain")
    lines = [*(step.answer.en for step in steps), f"{-gain.key:.3f}", gain.answer.en]
    output = practise("gain", *lines)
    places = [output.index(x) for x in ("wrong way round", "Hint", "Try again.", "Solution")]
    assert places == sorted(places)
    assert recorded() == [False, True]
    assert re.search(r"§3\.7 .* 0/1  ✗", run("practice", "--progress").stdout)


def test_asking_for_the_solution_is_a_miss_and_a_hint_is_free():
    output = practise("entropy", "hint", "solution")
    assert output.index("Hint") < output.index("Solution")
    assert recorded() == [False]


def test_a_code_task_takes_a_file(tmp_path):
    [part] = first_parts("code/gini")
    other, right = tmp_path / "other.py", tmp_path / "my gini.py"
    other.write_text("def entropy(counts):\n    return 0\n", encoding="utf-8")
    right.write_text(part.answer.en, encoding="utf-8")
    output = " ".join(practise("code/gini", tmp_path / "gone.py", other, f"'{right}'").split())
    assert "There is no file" in output
    assert "does not define gini" in output
    assert recorded() == [True]


def test_a_damaged_record_is_refused_and_left_alone():
    path = Path(os.environ["TREEGRADE_HOME"]) / "practice.db"
    path.write_bytes(b"not a database" * 100)
    assert "practice.db" in run("practice", status=1).stderr
    assert path.read_bytes() == b"not a database" * 100
