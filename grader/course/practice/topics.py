"""What can be practised, and the problem that a topic and a seed always give."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from exercises.library import Library, section_order
from exercises.problem import Problem, recipe
from exercises.quiz.bank import REVIEW, Bank
from exercises.refusal import Refusal
from exercises.tasks.catalogue import CATALOGUE
from grader.translation import translator

_ = translator("study")

SEEDS = 2**31
"""Seeds lie below this, so that a seed fits in a URL and in any database's integer."""


@dataclass(frozen=True)
class Topic:
    """A kind, or one question or task of it: `gain`, `review/pure-node`, `code/entropy`."""

    id: str
    kind: str
    section: str
    options: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Exercise:
    """A problem to practise on. `pose` makes it again from its topic's id and its seed."""

    topic: Topic
    seed: int
    problem: Problem


def topics(library: Library, within: str | None = None) -> list[Topic]:
    """Every topic in the chapter's order, or those of one kind, or the one with that id."""
    bank: Bank = library.kind("review").options.bank()
    every = [
        *(
            Topic(name, name, kind.section)
            for name, kind in library.kinds.items()
            if name not in ("review", "code")
        ),
        *(
            Topic(f"review/{id}", "review", question.section, {"question": id})
            for id, question in bank.items()
            if question.closed
        ),
        *(
            Topic(f"code/{id}", "code", task.section, {"task": id})
            for id, task in CATALOGUE.items()
        ),
    ]
    every.sort(key=lambda topic: section_order(topic.section))
    if found := [topic for topic in every if within in (None, topic.kind, topic.id)]:
        return found
    near = [topic.id for topic in every if str(within).startswith(f"{topic.kind}/")]
    names = ", ".join(near or library.kinds)
    raise Refusal(_("There is no “{name}”. Choose from: {names}.", name=within, names=names))


def pose(library: Library, topic_id: str, seed: int) -> Exercise:
    """The problem for a topic and a seed. It is always the same, so a page can be reloaded."""
    topic = topics(library, topic_id)[0]
    seed %= SEEDS
    return Exercise(topic, seed, recipe(library.kind(topic.kind), topic.options).draw(seed))


def quiz_topics(library: Library, *, whole_bank: bool = False) -> list[str]:
    """The ids of the five review questions in their order and, if asked, of all the others."""
    asked = [topic.id for topic in topics(library, "review")]
    five = [id for name in REVIEW if (id := f"review/{name}") in asked]
    return list(dict.fromkeys(five + asked)) if whole_bank else five
