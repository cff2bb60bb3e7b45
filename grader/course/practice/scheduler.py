"""Chooses a learner's next problem by their recent mistakes, and sums up their progress."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from random import Random

from exercises.library import Library, section_order
from exercises.text import Text
from grader.course.practice.store import Learner, Try, tries
from grader.course.practice.topics import SEEDS, Exercise, Topic, pose, topics

TRIES = 2
"""Answers to a practice problem before its solution is shown."""
RECENT = 12
"""How many problems back a mistake still steers the choice."""
FADING = 0.7
"""The factor by which a mistake fades with each problem; also the top chance of revisiting one."""
STREAK = 3
"""A section is mastered after this many problems in a row are right at the first try."""

# A section takes its kind's title. These two have only review questions and code tasks.
_UNNAMED = {
    "3.6": Text("Entropy, step by step", "A entropia, passo a passo"),
    "3.8": Text("The gain, step by step", "O ganho, passo a passo"),
}


@dataclass(frozen=True)
class Suggestion:
    """The next problem. `revisits` is true if it was chosen because of a recent mistake."""

    exercise: Exercise
    revisits: bool


@dataclass(frozen=True)
class SectionProgress:
    section: str
    title: Text
    firsts: tuple[bool, ...]
    """For each problem, oldest first, whether its first try was right."""
    mistakes: tuple[str, ...]
    """The mistakes made in the section's last few problems, the commonest first."""

    @property
    def mastered(self) -> bool:
        return sum(self.firsts[-STREAK:]) == STREAK


def next_problem(
    learner: Learner,
    library: Library,
    seed: int,
    within: str | None = None,
    without: Collection[str] = (),
) -> Suggestion:
    """Usually a topic with recent mistakes; otherwise a little-practised one, earliest first.

    The topics in `without` are never chosen, so they must leave at least one.
    """
    rng, history = Random(seed), _first_tries(learner)
    among = [topic for topic in topics(library, within) if topic.id not in without]
    needs = _needs(among, history[-RECENT:], library)
    revisits = rng.random() < FADING * min(max(needs), 1)
    [topic] = rng.choices(among, needs if revisits else _novelty(among, history))
    return Suggestion(pose(library, topic.id, rng.randrange(SEEDS)), revisits)


def progress(learner: Learner, library: Library) -> list[SectionProgress]:
    """Progress in every section that can be practised, in the chapter's order."""
    history, every = _first_tries(learner), topics(library)
    report = []
    for section in sorted({topic.section for topic in every}, key=lambda s: (section_order(s), s)):
        own = [first for first in history if first.section == section]
        named = Counter(name for first in reversed(own[-STREAK:]) for name in first.mistakes)
        kind = next(topic.kind for topic in every if topic.section == section)
        title = _UNNAMED.get(section, library.kind(kind).title)
        mistakes = tuple(name for name, _ in named.most_common() if name in library.mistakes)
        firsts = tuple(first.right for first in own)
        report.append(SectionProgress(section, title, firsts, mistakes))
    return report


def _first_tries(learner: Learner) -> list[Try]:
    """The first try at each problem. Later ones follow a hint, so they say less about mastery."""
    firsts: dict[tuple[str, int], Try] = {}
    for one in tries(learner):
        firsts.setdefault((one.topic, one.seed), one)
    return list(firsts.values())


def _needs(among: Sequence[Topic], recent: Iterable[Try], library: Library) -> list[float]:
    """Each topic's weight. A wrong answer adds to its topic and to its mistakes' sections.

    So a natural logarithm in a gain leads back to entropy. A right answer resets its topic to 0.
    """
    needs = dict.fromkeys((topic.id for topic in among), 0.0)
    for first in recent:
        needs = {id: need * FADING for id, need in needs.items()}
        sections = {library.mistakes[m].section for m in first.mistakes if m in library.mistakes}
        related = [t.id for t in among if t.section in sections and t.kind != "code"]
        for id in related:
            needs[id] += 1 / len(related)
        if first.topic in needs:
            needs[first.topic] = 0.0 if first.right else needs[first.topic] + 1
    return list(needs.values())


def _novelty(among: Sequence[Topic], history: Sequence[Try]) -> list[float]:
    """Each topic's weight: lower if it was solved before, or comes after an untried section."""
    solved = Counter(first.topic for first in history if first.right)
    started = {first.section for first in history}
    untried = [s for s in dict.fromkeys(topic.section for topic in among) if s not in started]
    # A section's questions share one kind's weight between them, and so do its code tasks.
    siblings = Counter((topic.kind, topic.section) for topic in among)

    def weight(topic: Topic) -> float:
        waits = untried.index(topic.section) if topic.section in untried else 0
        rarity = (1 + solved[topic.id]) ** 2 * siblings[topic.kind, topic.section]
        # Writing a function means leaving the session for an editor, so it comes up less.
        return 0.5**waits / rarity / (4 if topic.kind == "code" else 1)

    return list(map(weight, among))
