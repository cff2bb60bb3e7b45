"""Keeps a course's sets in memory for the site, and reloads them when their sources change."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace

from sqlalchemy import func, select

from db import models as db
from exercises.refusal import Refusal
from grader.course.course import Course
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.loading import ProblemSet, load_set
from grader.course.problem_sets.policy import policy_for
from grader.course.problem_sets.schedule_loading import with_decisions, with_sittings
from grader.course.problem_sets.set_files import set_paths

RETRY_SECONDS = 5

# The tables that `load_set` reads. Keys only grow, so any change alters a maximum or a count.
_DECISIONS = select(
    *(
        select(measure(table.c.pk)).scalar_subquery()
        for table in (
            db.items,
            db.extensions,
            db.extra_time,
            db.annulments,
            db.releases,
            db.printings,
            db.corrections,
            db.team_members,
        )
        for measure in (func.max, func.count)
    ),
    # These can give a student another section's set, or take it away.
    *(
        select(func.max(table.c.pk)).scalar_subquery()
        for table in (db.overrides, db.voided_points, db.amendments)
    ),
)
# Changes whenever a student joins a section, or leaves one.
_ROSTER = select(db.students.c.section, func.sum(db.students.c.pk)).group_by(db.students.c.section)
# For each timed set, changes whenever a clock starts or stops, or its answers are collected.
_CLOCKS = select(
    db.sittings.c.set_id,
    func.sum(db.sittings.c.pk),
    func.count(db.sittings.c.finished_at),
    func.count(db.sittings.c.collected_at),
    func.max(db.sittings.c.collected_at),
).group_by(db.sittings.c.set_id)


@dataclass(frozen=True)
class CachedSets:
    """Every set by its id, and what is wrong with each file that cannot be read."""

    loaded: dict[str, ProblemSet] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    questions_fault: str = ""
    """What is wrong with `questions.toml`, whose last valid version stays in use."""

    def open_to(self, student: EnrolledStudent) -> dict[str, ProblemSet]:
        """The sets that this student may see and answer on the site now."""
        return {id: s for id, s in self.loaded.items() if policy_for(student, s).is_on_site}

    def handed_back_to(self, student: EnrolledStudent) -> dict[str, ProblemSet]:
        """The sets done on paper or as files, once this student's feedback is released."""
        policies = ((each, policy_for(student, each)) for each in self.loaded.values())
        return {s.id: s for s, own in policies if own.delivery != "site" and own.released}


class ProblemSetCache:
    """Threads may share one."""

    def __init__(self, course: Course) -> None:
        self._course = course
        self._lock = threading.Lock()
        self._version: object = None
        self._retry_at = 0.0
        self._clocks: dict[str, object] = {}
        self._sets = CachedSets()

    def sets(self) -> CachedSets:
        """The current sets. If an edit breaks a file, its last valid version stays in use."""
        version = self._current_version()
        with self._lock:
            # A fault may lie in a file that is not watched, such as a missing image.
            is_faulty = self._sets.faults or self._sets.questions_fault
            if version != self._version or (is_faulty and time.monotonic() > self._retry_at):
                self._sets, self._version = self._read(), version
                self._retry_at = time.monotonic() + RETRY_SECONDS
                self._clocks = {}
            if any(each.schedule.is_timed for each in self._sets.loaded.values()):
                self._refresh_clocks()
            return self._sets

    def _refresh_clocks(self) -> None:
        """A whole class starts at once, so a start reloads its set's clocks and nothing else."""
        fresh = {}
        with self._course.reading() as connection:
            clocks: dict[str, object] = {row[0]: tuple(row) for row in connection.execute(_CLOCKS)}
            for id, each in self._sets.loaded.items():
                if clocks.get(id) != self._clocks.get(id):
                    fresh[id] = replace(each, schedule=with_sittings(connection, id, each.schedule))
        self._sets, self._clocks = replace(self._sets, loaded=self._sets.loaded | fresh), clocks

    def _current_version(self) -> object:
        files = {}
        folders = (self._course.folder / name for name in ("sets", "tasks"))
        paths = (path for folder in folders for path in folder.rglob("*"))  # datasets too
        for path in (*paths, self._course.folder / "questions.toml"):
            with suppress(FileNotFoundError, PermissionError):  # an editor's temporary file
                status = path.stat()
                # On Windows, `st_ctime_ns` is the time of creation, which an edit leaves alone.
                files[path] = status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns
        with self._course.reading() as connection:
            return (
                files,
                tuple(connection.execute(_DECISIONS).one()),
                set(connection.execute(_ROSTER)),
            )

    def _read(self) -> CachedSets:
        try:
            self._course.reread_questions()
            sets = CachedSets()
        except (Refusal, OSError) as fault:
            sets = CachedSets(questions_fault=str(fault))
        for id in set_paths(self._course.folder):
            try:
                sets.loaded[id] = load_set(self._course, id)
            except (Refusal, OSError) as fault:
                sets.faults[id] = str(fault)
                if last := self._sets.loaded.get(id):
                    with self._course.reading() as connection:
                        schedule = with_decisions(connection, id, last.schedule)
                    sets.loaded[id] = replace(last, schedule=schedule)
        return sets
