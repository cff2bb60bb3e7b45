"""Chooses the questions of a quiz on the site, and poses them."""

from collections.abc import Collection, Sequence

from exercises.library import Library
from exercises.quiz.bank import REVIEW
from grader.course.practice.store import Learner, tries
from grader.course.practice.topics import SEEDS, Exercise, pose, quiz_topics

LENGTH = len(REVIEW)


def choose_questions(
    learner: Learner, library: Library, seed: int, held: Collection[str]
) -> list[str]:
    """The five review questions' topics, with others from the bank for any that are `held`.

    A question that the learner has already answered in the quiz with this seed keeps its place.
    """
    bank = quiz_topics(library, whole_bank=True)
    places = {(seed + place) % SEEDS: place for place in range(LENGTH)}
    answered = {
        places[one.seed]: one.topic
        for one in reversed(tries(learner))
        if one.seed in places and one.topic in bank
    }
    free = (id for id in bank if id not in held and id not in answered.values())
    chosen = (answered.get(place) or next(free, None) for place in range(LENGTH))
    return [id for id in chosen if id]


def pose_questions(library: Library, seed: int, topic_ids: Sequence[str]) -> list[Exercise]:
    return [pose(library, id, seed + place) for place, id in enumerate(topic_ids)]
