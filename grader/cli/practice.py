import sys
from contextlib import suppress
from random import Random

import click

from exercises.library import Library
from exercises.text import Language
from grader.cli.dialogue import Dialogue, GaveUp, Skipped, personal_learner, until_leaving
from grader.cli.invocation import Invocation, with_invocation
from grader.cli.library import library_at_hand
from grader.cli.terminal import print_table
from grader.course.autograding.background import BackgroundMarker
from grader.course.practice.scheduler import TRIES, SectionProgress, next_problem, progress
from grader.course.practice.store import Learner
from grader.course.practice.topics import SEEDS, Exercise, topics
from grader.marking.marks import credit
from grader.sandbox.limits import Limits
from grader.sandbox.runner import why_own_code_is_unconfined
from grader.translation import translator

_ = translator("study")

SHOWN = 5
"""How many recent results per section, and how many mistakes, the progress summary shows."""


@click.command("practice")
@click.argument("kind", required=False)
@click.option("--progress", "progress_only", is_flag=True, help="Only show progress by section.")
@click.option("--seed", type=int, help="The same seed and history give the same problems.")
@click.option("--web", is_flag=True, help="Practise and take the quiz in a browser instead.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="Port for --web. Default: any free."
)
@with_invocation
def command(
    invocation: Invocation,
    kind: str | None,
    progress_only: bool,
    seed: int | None,
    web: bool,
    port: int,
) -> None:
    """Solve fresh problems of one KIND or of all, for as long as you like.

    A wrong answer gets a hint and another try before the solution, and later problems return to
    what went wrong. Answers go to your own practice record, and are never part of a grade.

    \b
    Example:
      treegrade practice
      treegrade practice gain --lang pt-BR
      treegrade practice code/entropy
      treegrade practice --progress
      treegrade practice --web
    """
    library, lang = library_at_hand(invocation)
    topics(library, kind)  # an unknown kind is refused before anything is printed
    dialogue = Dialogue(library, lang)
    with personal_learner() as learner:
        if web:
            _serve(learner, library, lang, kind, port)
        elif not progress_only:
            with until_leaving():
                _session(dialogue, learner, kind, Random(seed))
        _show_progress(dialogue, progress(learner, library))


def _serve(learner: Learner, library: Library, lang: Language, kind: str | None, port: int) -> None:
    from grader.course.autograding.executors import site_runner
    from grader.web.app import practice_app  # Flask is slow to import.
    from grader.web.server import listen, serve
    from grader.web.study import invitation

    def announce(address: str) -> None:
        url = f"{address}/practice/next?within={kind}" if kind else address
        click.echo(invitation(url).to(lang))
        if sys.stdout.isatty():
            click.launch(url)

    # The code is the learner's own, so as in `check` it may run even if there is no sandbox.
    with (
        listen("127.0.0.1", port) as listener,
        site_runner(1, confined=not why_own_code_is_unconfined()) as runner,
        BackgroundMarker(runner, Limits()) as pool,
    ):
        serve(practice_app(learner, pool, library, lang), listener, announce)


def _session(dialogue: Dialogue, learner: Learner, kind: str | None, rng: Random) -> None:
    dialogue.explain_words()
    while True:
        suggestion = next_problem(learner, dialogue.library, rng.randrange(SEEDS), kind)
        topic = suggestion.exercise.topic
        title = dialogue.library.kind(topic.kind).title
        dialogue.heading(_("{title} · §{section}", title=title, section=topic.section))
        if suggestion.revisits and not kind:
            dialogue.say(_("This one goes back to something that you missed."), "dim")
        with suppress(Skipped):
            with suppress(GaveUp):
                _work_on(dialogue, learner, suggestion.exercise)
            dialogue.show(suggestion.exercise.problem, "solution", _("Solution"))
            dialogue.pause()


def _work_on(dialogue: Dialogue, learner: Learner, exercise: Exercise) -> None:
    dialogue.show(exercise.problem, "statement")
    typed, marks = dialogue.attempt(learner, exercise, {})
    for _try in range(1, TRIES):
        if credit(marks) == 1 or any(mark.verdict == "pending" for mark in marks):
            return
        dialogue.show(exercise.problem, "hint", _("Hint"))
        dialogue.say(_("Try again."), "bold")
        kept = {mark.id: typed[mark.id] for mark in marks if mark.verdict == "correct"}
        typed, marks = dialogue.attempt(learner, exercise, kept)


def _show_progress(dialogue: Dialogue, sections: list[SectionProgress]) -> None:
    lang, known = dialogue.lang, dialogue.library.mistakes
    dialogue.heading(_("Your progress"))
    header = [_("Section"), _("Topic"), _("First try"), _("Latest")]
    rows = [
        [
            f"§{one.section}",
            one.title.to(lang),
            f"{sum(one.firsts)}/{len(one.firsts)}" if one.firsts else "–",
            "".join("✓" if right else "✗" for right in one.firsts[-SHOWN:])
            + (" " + _("mastered").to(lang) if one.mastered else ""),
        ]
        for one in sections
    ]
    print_table([text.to(lang) for text in header], rows, right=[2])
    if names := list(dict.fromkeys(name for one in sections for name in one.mistakes[:1])):
        click.echo()
        dialogue.say(_("Your recent mistakes:"), "bold")
        for mistake in (known[name] for name in names[:SHOWN]):
            text, section = mistake.explanation, mistake.section
            dialogue.say(_("§{section}: {text}", section=section, text=text) if section else text)
        dialogue.point_to_lessons()
