from contextlib import suppress
from random import Random

import click

from grader.cli.dialogue import Dialogue, GaveUp, Skipped, personal_learner, until_leaving
from grader.cli.invocation import Invocation, with_invocation
from grader.cli.library import library_at_hand
from grader.course.practice.store import Learner
from grader.course.practice.topics import SEEDS, Exercise, pose, quiz_topics, topics
from grader.marking.marks import credit
from grader.translation import translator

_ = translator("study")


@click.command("quiz")
@click.option("--all", "whole_bank", is_flag=True, help="Ask every question in the quiz bank.")
@click.option("--question", metavar="ID", help="Ask just this question.")
@click.option("--seed", type=int, help="The same number gives the same quiz.")
@with_invocation
def command(
    invocation: Invocation, whole_bank: bool, question: str | None, seed: int | None
) -> None:
    """Answer the chapter's five review questions, and see a model answer to each.

    The questions are asked in a form that can be marked automatically, and vary from run to run.
    Answers go to your own practice record, and are never part of a grade.

    \b
    Example:
      treegrade quiz
      treegrade quiz --question why-greedy --lang pt-BR
    """
    if whole_bank and question:
        raise click.UsageError("Give either --all or --question.")
    library, lang = library_at_hand(invocation)
    dialogue, rng = Dialogue(library, lang), Random(seed)
    asked = quiz_topics(library, whole_bank=whole_bank)
    if question:
        asked = [topic.id for topic in topics(library, f"review/{question}")]
    answered: list[tuple[str, bool]] = []
    with personal_learner() as learner, until_leaving():
        dialogue.explain_words()
        for number, topic in enumerate(asked, start=1):
            exercise = pose(library, topic, rng.randrange(SEEDS))
            title = _("Question {number} of {count}", number=number, count=len(asked))
            dialogue.heading(_("{title} · §{section}", title=title, section=exercise.topic.section))
            with suppress(Skipped):
                answered.append((exercise.topic.section, _ask(dialogue, learner, exercise)))
                dialogue.show(exercise.problem, "solution")
                if number < len(asked):
                    dialogue.pause()
    score = sum(right for _section, right in answered)
    dialogue.say(_("Score: {score} of {count}.", score=score, count=len(answered)), "bold")
    if missed := dict.fromkeys(f"§{section}" for section, right in answered if not right):
        dialogue.say(_("Worth reading again: {sections}.", sections=", ".join(missed)))
        dialogue.point_to_lessons()


def _ask(dialogue: Dialogue, learner: Learner, exercise: Exercise) -> bool:
    """Ask one question, show the feedback, and return whether the answer was right."""
    dialogue.show(exercise.problem, "statement")
    try:
        return credit(dialogue.attempt(learner, exercise, {})[1]) == 1
    except GaveUp:
        return False
