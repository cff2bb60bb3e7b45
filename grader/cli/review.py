import secrets
import sys
import textwrap
from contextlib import suppress

import click
from rich.rule import Rule

from exercises.parts import Written
from exercises.refusal import Refusal
from exercises.text import Language
from grader.cli.courses import counted, open_set, section_option, set_argument, shown
from grader.cli.invocation import Invocation, json_option, with_invocation
from grader.cli.terminal import console, notice, print_json, styled
from grader.course.adjustments.claims import Entry, claim, give_back
from grader.course.adjustments.manual_grading import (
    AnswerGroup,
    GradingQueue,
    StaleMark,
    awaits_mark,
    count_unmarked,
    grading_queues,
    mark_written,
)
from grader.course.adjustments.overrides import remark
from grader.course.course import Course
from grader.course.people.roster import enrolled
from grader.course.problem_sets.loading import ProblemSet
from grader.decoding import decode
from grader.marking.on_paper import is_on_paper
from grader.render.terminal import problem_text, words_text

CREDITS = {"0": 0.0, "1": 0.25, "2": 0.5, "3": 0.75, "4": 1.0}
OTHER_KEYS = "c comment · s skip · b back · r rubric · q quit"
MAX_WIDTH = 100


@click.command("review")
@set_argument
@click.option("--item", "item_id", metavar="ITEM", help="Only this item's answers.")
@click.option("--again", is_flag=True, help="Include answers already marked by hand.")
@section_option
@json_option
@with_invocation
def command(
    invocation: Invocation,
    set_name: str,
    item_id: str | None,
    section: str | None,
    again: bool,
    as_json: bool,
) -> None:
    """Mark written answers by hand. Identical answers are marked together, and saved at once.

    Press 0 to 4 to give that many quarters of the points. To add a comment, press c first. With
    piped input, put each key or comment on its own line. --json only lists the answers to mark.
    Several people may mark at once: nobody's mark replaces one that they have not seen.

    \b
    Example:
      treegrade review quiz
      treegrade review quiz --item q2 --again
    """
    with open_set(invocation, set_name) as (course, problem_set):
        only = problem_set.item(item_id).id if item_id else None
        students = enrolled(course, section)
        queues = grading_queues(course, problem_set, students, again=again)
        queue = [(p, group) for p in queues if only in (None, p.item.id) for group in p.groups]
        if as_json:
            print_json([_entry_json(queue, group) for queue, group in queue])
            return
        if pictures := sum(len(group.answers) for _, group in queue if is_on_paper(group.text)):
            notice(f"Pictures from scanned papers are marked on the site: {pictures:,}.")
            queue = [entry for entry in queue if not is_on_paper(entry[1].text)]
        if not queue:
            click.echo(f"No {'other' if pictures else 'written'} answer awaits a mark.")
            return
        session = _Session(course, problem_set, invocation.language, queue)
        try:
            with suppress(EOFError, KeyboardInterrupt):
                session.run()
        finally:
            give_back(course, session.marker)
        queues = grading_queues(course, problem_set, students)
    left = count_unmarked([queue for queue in queues if only in (None, queue.item.id)])
    rest = f"{left:,} left: review again to go on" if left else "none left"
    click.echo(f"\nMarked {counted(len(session.marked), 'answer')}; {rest}.")
    if session.refused:
        raise Refusal(f"{counted(session.refused, 'mark')} not saved. See them with --again.")


def _entry_json(queue: GradingQueue, group: AnswerGroup) -> dict[str, object]:
    return {"item": queue.item.id, **vars(group), "answers": len(group.answers)}


class _Session:
    """An interactive pass over the groups of identical answers, which can also step back."""

    def __init__(
        self,
        course: Course,
        problem_set: ProblemSet,
        lang: Language,
        queue: list[Entry],
    ) -> None:
        self.course, self.problem_set, self.lang, self.queue = course, problem_set, lang, queue
        self.marked: set[int] = set()
        self.passed_over: set[int] = set()
        self.marker = secrets.token_hex(8)
        self.refused = 0
        """How many piped marks came after someone else's."""
        self.shown = {
            (queue.part.id, pk): group.marking for queue, group in queue for pk in group.answers
        }
        self.out = console()
        self.out.width = min(self.out.width, MAX_WIDTH)

    def run(self) -> None:
        place, step, current = 0, 1, None
        while place < len(self.queue) or self.go_back_from_the_end():
            if place == len(self.queue):
                place, step = place - 1, -1
            queue, group = self.queue[place]
            if not self.take(queue, group):
                self.passed_over.update(group.answers)
                step = step if place else 1
                place += step
                continue
            self.passed_over.difference_update(group.answers)
            # In a terminal, repeat the question and its rubric above every answer.
            if queue is not current or sys.stdin.isatty():
                self.out.clear()
                self.show_question(queue)
            self.show_answer(place, group)
            step = self.decide(queue, group)
            place, current = max(0, place + step), queue

    def take(self, queue: GradingQueue, group: AnswerGroup) -> bool:
        """Claim a group, unless another marker has it open or has marked it since we started."""
        # Passing over a group would apply each later piped line to the wrong answer.
        if not sys.stdin.isatty() or group.credit is not None:
            return True
        is_free = bool(claim(self.course, self.marker, [(queue, group)]).places)
        return is_free and awaits_mark(self.course, self.problem_set, queue.part.id, group.answers)

    def go_back_from_the_end(self) -> bool:
        if self.passed_over:
            self.say(f"Left to other markers: {counted(len(self.passed_over), 'answer')}.", "cyan")
        return _key("That was the last. b back · any other key ends > ") == "b"

    def decide(self, queue: GradingQueue, group: AnswerGroup) -> int:
        """Read keys until the group is marked or left. Return 1 to go forward, -1 to go back."""
        comment, worth = group.comment, queue.item.points / len(queue.problem.parts)
        scale = " · ".join(f"{key} → {shown(worth * share)}" for key, share in CREDITS.items())
        self.say(f"Points: {scale}\n{OTHER_KEYS}", "dim")
        while True:
            match key := _key("> "):
                case _ if key in CREDITS:
                    if self.save(queue, group, CREDITS[key], comment) or not sys.stdin.isatty():
                        return 1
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

    def save(
        self, queue: GradingQueue, group: AnswerGroup, credit: float, comment: str | None
    ) -> bool:
        """Store a mark or, if someone else's came first, say so and return False."""
        course, part, answers = self.course, queue.part.id, group.answers
        shown = {pk: self.shown[part, pk] for pk in answers}
        try:
            mark_written(
                course, self.problem_set, part, answers, credit, comment=comment, shown=shown
            )
        except StaleMark as stale:
            if sys.stdin.isatty():
                self.say(f"{stale} Mark it again to replace that, or press s to keep it.", "red")
                self.shown |= {(part, pk): marking for pk, marking in stale.found.items()}
            else:
                notice(f"{stale} The answer: “{textwrap.shorten(group.text, 60)}”")
                self.refused += 1
            return False
        group.credit, group.comment = credit, comment
        self.shown |= {(part, pk): group.marking for pk in answers}
        self.marked.update(answers)
        return True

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
        self.say(
            f"\nModel answer: {words_text(queue.part.answer.to(self.lang), queue.part)}", "green"
        )
        for point in queue.part.rubric if isinstance(queue.part, Written) else ():
            text = words_text(point.to(self.lang), queue.part)
            line = textwrap.fill(text, self.out.width - 4).replace("\n", "\n    ")
            self.say(f"  • {line}", "green")

    def show_answer(self, place: int, group: AnswerGroup) -> None:
        title = f"{place + 1:,} of {len(self.queue):,} · {counted(len(group.answers), 'answer')}"
        self.out.print()
        self.out.print(Rule(styled(title), align="left"))
        self.say(group.text + "\n", "bold")
        if group.credit is not None:
            self.say(f"Marked {group.marking}.", "cyan")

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
