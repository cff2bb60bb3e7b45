"""Random histories of imports and decisions give the grades of a plain model of the policy."""

import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import pytest

from tests.commands import THOROUGH
from tests.course.adjustments.courses import KIND, SHARE
from tests.courses import make_course, write

ITEMS, POINTS = ("s1", "s2"), 2
KEYS = (0.25, 0.75)
"""The key while the kind's SLIP is 0, and while it is 1."""


def at(hours):
    """A time, counted from the due time."""
    return (datetime(2127, 3, 10, 12, 0, 30, tzinfo=UTC) + timedelta(hours=hours)).isoformat()


@dataclass
class Sent:
    student: str
    answers: dict
    hours: float | None
    batch: int
    void: str = ""
    retimed_alone: bool = False


class History:
    """Does each step with the real command, and notes it in plain lists."""

    def __init__(self, tmp_path, seed):
        self.rng = rng = random.Random(seed)
        self.keep, self.limit = ("best", "last")[seed % 2], rng.choice([1, 2, 3, 99])
        top = (
            f'due = {at(0)}\nkeep = "{self.keep}"\nattempts = {self.limit}\n'
            "late = [{ hours = 24, credit = 0.8 }, { hours = 48, credit = 0.5 }]\n"
        )
        self.course = make_course(tmp_path, top + SHARE + SHARE.replace("s1", "s2"), students=2)
        write(self.course.folder / "kinds" / "share.py", KIND)
        self.slip, self.sent, self.batches, self.extensions, self.overrides = 1, [], [], {}, {}

    def run(self, command, *args, possible=True):
        self.course.run(command, "hw1", *args, "--reason", "A test", status=0 if possible else 1)

    def time(self):
        return self.rng.randrange(-2400, 7200) / 100

    def grade(self):
        hours, files = self.rng.choice([None, self.time(), self.time(), self.time()]), {}
        number = len(self.batches) + 1
        for student in self.rng.sample(self.course.students, self.rng.randint(1, 2)):
            items = self.rng.sample(ITEMS, self.rng.randint(1, 2))
            answers = {item: self.rng.choice([*KEYS, 0.1]) for item in items}
            self.sent.append(Sent(student, answers, hours, number))
            unique = len(self.sent) * 1e-6  # within the tolerance, but no duplicate
            sheet = (f"[{id}]\nshare = {value + unique:.6f}\n" for id, value in answers.items())
            files[f"{student}/answers.txt"] = "".join(sheet)
        self.batches.append((files, hours))
        self.run_import(number)

    def run_import(self, number):
        files, hours = self.batches[number - 1]
        args = [] if hours is None else ["--at", at(hours)]
        assert self.course.grade(files, *args, name=str(number))["import"] == number

    def grade_again(self):
        """Work that is already stored, or was voided by its number, adds nothing."""
        old = self.rng.choice(self.sent).batch
        own = [sent for sent in self.sent if sent.batch == old]
        if all(sent.void != "import" and sent.hours == self.batches[old - 1][1] for sent in own):
            self.run_import(old)

    def target(self):
        chosen = self.rng.choice(self.sent)
        if self.rng.random() < 0.5:
            whole = [sent for sent in self.sent if sent.batch == chosen.batch]
            return "import", whole, ["--import", chosen.batch]
        own = [id(sent) for sent in self.sent if sent.student == chosen.student]
        number = own.index(id(chosen)) + 1
        return "alone", [chosen], ["--student", chosen.student, "--attempt", number]

    def void(self):
        how, every, args = self.target()
        chosen = [sent for sent in every if not sent.void]
        self.run("void", *args, possible=chosen)
        for sent in chosen:
            sent.void = how

    def restore(self):
        how, every, args = self.target()
        chosen = [sent for sent in every if sent.void in (how, "import")]
        self.run("void", *args, "--undo", possible=chosen)
        for sent in chosen:
            sent.void = ""

    def retime(self):
        (how, every, args), hours = self.target(), self.time()
        chosen = [sent for sent in every if how == "alone" or not sent.retimed_alone]
        self.run("retime", *args, "--at", at(hours), possible=chosen)
        for sent in chosen:
            sent.hours, sent.retimed_alone = hours, how == "alone"

    def extend(self):
        student, hours = self.rng.choice(self.course.students), self.rng.choice([0, 12, 30, 60])
        how = ["--until", at(hours)] if hours else ["--withdraw"]
        self.run(
            "extend", "--student", student, *how, possible=hours or self.extensions.get(student)
        )
        self.extensions[student] = hours

    def override(self):
        student, item = self.rng.choice(self.course.students), self.rng.choice(ITEMS)
        if self.overrides.pop((student, item), None) is not None:
            self.run("override", item, "--student", student, "--withdraw")
        else:
            self.overrides[student, item] = points = self.rng.choice([0, 0.5, 2])
            self.run("override", item, "--student", student, "--points", points)

    def regrade(self):
        self.slip = 1 - self.slip
        source = KIND.replace("SLIP = 1", f"SLIP = {self.slip}") + "#" * self.rng.randrange(999)
        write(self.course.folder / "kinds" / "share.py", source)
        self.course.run("regrade", "hw1", "--apply")

    def share_kept(self, sent):
        late = -1 if sent.hours is None else sent.hours - self.extensions.get(sent.student, 0)
        return 1 if late <= 0 else 0.8 if late <= 24 else 0.5 if late <= 48 else 0

    def item_points(self, student, item):
        if (student, item) in self.overrides:
            return self.overrides[student, item]
        own = [s for s in self.sent if s.student == student and item in s.answers and not s.void]
        counted = [s for s in own[: self.limit] if self.share_kept(s)] or own[: self.limit]
        if self.keep == "last" and counted:
            dated = sorted((s for s in counted if s.hours is not None), key=lambda s: s.hours)
            counted = counted[-1:] if counted[-1].hours is None else dated[-1:]
        earned = (
            POINTS * self.share_kept(s) * (s.answers[item] == KEYS[self.slip]) for s in counted
        )
        return max(earned, default=None)

    def expected(self, student):
        points = [self.item_points(student, item) for item in ITEMS]
        return None if points == [None, None] else pytest.approx(sum(p or 0 for p in points))


@pytest.mark.parametrize("seed", range(60 if THOROUGH else 4))
def test_every_step_leaves_the_grades_that_the_policy_says(tmp_path, seed):
    history = History(tmp_path, seed)
    history.course.run("generate", "hw1", "--out", tmp_path / "out")
    steps = 5 * ["grade"] + 2 * ["void", "restore", "retime", "extend"]
    steps += ["grade_again", "override", "override", "regrade", "regrade"]
    history.rng.shuffle(steps)
    for count, step in enumerate(["grade", *steps]):
        getattr(history, step)()
        for student, row in history.course.grades().items():
            assert row["points"] == history.expected(student), (student, steps[:count])
    assert history.course.count("attempts") == len(history.sent)
