import sys
import textwrap
from contextlib import suppress

import click
from rich.rule import Rule

from exercises.refusal import Refusal
from exercises.text import Language
from grader.cli.courses import counted, open_set, set_argument, shown
from grader.cli.invocation import Invocation, json_option, with_invocation
from grader.cli.terminal import console, print_json, styled
from grader.course.adjustments.manual_grading import (
    AnswerGroup,
    GradingQueue,
    grading_queues,
    mark_written,
)
from grader.course.adjustments.overrides import remark
from grader.course.course import Course
from grader.course.problem_sets.loading import ProblemSet
from grader.decoding import decode
from grader.render.terminal import problem_text

CREDITS = {"0": 0.0, "1": 0.25, "2": 0.5, "3": 0.75, "4": 1.0}
OTHER_KEYS = "c comment · s skip · b back · r rubric · q quit"
MAX_WIDTH = 100


@click.command("review")
@set_argument
@click.option("--item", "item_id", metavar="ITEM", help="Only this item's answers.")
@click.option("--again", is_flag=True, help="Include answers already marked by hand.")
@json_option
@with_invocation
def command(
    invocation: Invocation, set_name: str, item_id: str | None, again: bool, as_json: bool
) -> None:
    """Mark written answers by hand. Identical answers are marked together, and saved at once.

    Press 0 to 4 to give that many quarters of the points. To add a comment, press c first. With
    piped input, put each key or comment on its own line. --json only lists the answers to mark.

    \b
    Example:
      treegrade review quiz
      treegrade review quiz --item q2 --again
    """
    with open_set(invocation, set_name) as (course, problem_set):
        only = problem_set.item(item_id).id if item_id else None
        queues = grading_queues(course, problem_set, again=again)
        queue = [(p, group) for p in queues if only in (None, p.item.id) for group in p.groups]
        if as_json:
            print_json([_entry_json(queue, group) for queue, group in queue])
            return
        if not queue:
            click.echo("No written answer awaits a mark.")
            return
        session = _Session(course, problem_set, invocation.language, queue)
        with suppress(EOFError, KeyboardInterrupt):
            session.run()
    left = sum(len(group.answers) for _, group in queue if group.credit is None)
    rest = f"{left:,} left: review again to go on" if left else "none left"
    click.echo(f"\nMarked {counted(len(session.marked), 'answer')}; {rest}.")


def _entry_json(queue: GradingQueue, group: AnswerGroup) -> dict[str, object]:
    return {"item": queue.item.id, **vars(group), "answers": len(group.answers)}


class _Session:
    """An interactive pass over the groups of identical answers, which can also step back."""

    def __init__(
        self,
        course: Course,
        problem_set: ProblemSet,
        lang: Language,
        queue: list[tuple[GradingQueue, AnswerGroup]],
    ) -> None:
        self.course, self.problem_set, self.lang, self.queue = course, problem_set, lang, queue
        self.marked: set[int] = set()
        self.out = console()
        self.out.width = min(self.out.width, MAX_WIDTH)

    def run(self) -> None:
        place, current = 0, None
        while place < len(self.queue) or self.go_back_from_the_end():
            place = min(place, len(self.queue) - 1)
            queue, group = self.queue[place]
            # In a terminal, repeat the question and its rubric above every answer.
            if queue is not current or sys.stdin.isatty():
                self.out.clear()
                self.show_question(queue)
            self.show_answer(place, group)
            place, current = max(0, place + self.decide(queue, group)), queue

    def go_back_from_the_end(self) -> bool:
        return _key("That was the last. b back · any other key ends > ") == "b"

    def decide(self, queue: GradingQueue, group: AnswerGroup) -> int:
        """Read keys until the group is marked or left. Return 1 to go forward, -1 to go back."""
        comment, worth = group.comment, queue.item.points / len(queue.problem.parts)
        scale = " · ".join(f"{key} → {shown(worth * share)}" for key, share in CREDITS.items())
        self.say(f"Points: {scale}\n{OTHER_KEYS}", "dim")
        while (key := _key("> ")) not in CREDITS:
            match key:
                case "s" | "b":
                    return 1 if key == "s" else -1
                case "q":
                    raise EOFError
                case "c":
                    comment = self.pick_comment(queue)
                case "r":
                    self.show_question(queue)
                case _ if key and not sys.stdin.isatty():
                    # Ignoring a bad piped line would apply each later line to the wrong answer.
                    raise Refusal(f"“{key[:40]}” is not one of: 0 to 4 · {OTHER_KEYS}.")
        credit = CREDITS[key]
        mark_written(
            self.course, self.problem_set, queue.part.id, group.answers, credit, comment=comment
        )
        group.credit, group.comment = credit, comment
        self.marked.update(group.answers)
        return 1

    def pick_comment(self, queue: GradingQueue) -> str | None:
        earlier = {str(number): text for number, text in enumerate(queue.comments, start=1)}
        for number, text in earlier.items():
            self.say(f"  {number}. {text}")
        hint = ", or the number of one above" if earlier else ""
        line = _line(f"Comment{hint} (empty for none): ")
        comment = earlier.get(line) or remark(line)
        if comment and comment not in queue.comments:
            queue.comments.append(comment)
        self.say(f"Now mark it, with {f'“{comment}”' if comment else 'no comment'}.", "cyan")
        return comment

    def show_question(self, queue: GradingQueue) -> None:
        self.out.print(Rule(styled(f"{self.problem_set.id} · {queue.item.id}"), align="left"))
        self.say(problem_text(queue.problem, self.course.library, self.lang, width=self.out.width))
        self.say(f"\nModel answer: {queue.part.answer.to(self.lang)}", "green")
        for point in queue.part.rubric:
            line = textwrap.fill(point.to(self.lang), self.out.width - 4).replace("\n", "\n    ")
            self.say(f"  • {line}", "green")

    def show_answer(self, place: int, group: AnswerGroup) -> None:
        title = f"{place + 1:,} of {len(self.queue):,} · {counted(len(group.answers), 'answer')}"
        self.out.print()
        self.out.print(Rule(styled(title), align="left"))
        self.say(group.text + "\n", "bold")
        if group.credit is not None:
            remarked = f", with “{group.comment}”" if group.comment else ""
            self.say(f"Marked {100 * group.credit:g}%{remarked}.", "cyan")

    def say(self, text: str, style: str = "") -> None:
        self.out.print(styled(text, style))


def _key(prompt: str) -> str:
    if not sys.stdin.isatty():
        return _line(prompt).lower()
    click.echo(prompt, nl=False)
    key = click.getchar().lower()
    click.echo(key if key.isprintable() else "")
    return key


def _line(prompt: str) -> str:
    click.echo(prompt, nl=False)
    if not (line := sys.stdin.buffer.readline()):
        raise EOFError
    if not sys.stdin.isatty():
        click.echo()
    return decode(line).strip()
