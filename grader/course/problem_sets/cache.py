"""Keeps a course's sets in memory for the site, and reloads them when their sources change."""

import threading
from contextlib import suppress
from dataclasses import dataclass, field, replace

from sqlalchemy import func, select

from db import models as db
from exercises.refusal import Refusal
from grader.course.course import Course
from grader.course.problem_sets.loading import ProblemSet, load_schedule, load_set
from grader.course.problem_sets.policy import policy_for
from grader.course.problem_sets.set_files import set_paths

# The tables that `load_set` reads. Keys only grow, so any change alters a maximum or a count.
_DECISIONS = select(
    *(
        select(measure(table.c.pk)).scalar_subquery()
        for table in (db.items, db.extensions, db.annulments, db.releases, db.corrections)
        for measure in (func.max, func.count)
    )
)


@dataclass(frozen=True)
class CachedSets:
    """Every set by its id, and what is wrong with each file that cannot be read."""

    loaded: dict[str, ProblemSet] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)

    @property
    def open(self) -> dict[str, ProblemSet]:
        """The sets that students may see now."""
        return {id: s for id, s in self.loaded.items() if policy_for(None, s).has_opened()}


class ProblemSetCache:
    """Threads may share one."""

    def __init__(self, course: Course) -> None:
        self._course = course
        self._lock = threading.Lock()
        self._version: object = None
        self._sets = CachedSets()

    def sets(self) -> CachedSets:
        """The current sets. If an edit breaks a file, its last valid version stays in use."""
        version = self._current_version()
        with self._lock:
            if version != self._version:
                self._sets, self._version = self._read(), version
            return self._sets

    def _current_version(self) -> object:
        files = {}
        folders = (self._course.folder / name for name in ("sets", "tasks"))
        for path in (path for folder in folders for path in folder.rglob("*")):  # datasets too
            with suppress(FileNotFoundError):  # an editor's temporary file
                status = path.stat()
                files[path] = status.st_ino, status.st_size, status.st_ctime_ns
        with self._course.reading() as connection:
            return files, tuple(connection.execute(_DECISIONS).one())

    def _read(self) -> CachedSets:
        sets = CachedSets()
        for id in set_paths(self._course.folder):
            try:
                sets.loaded[id] = load_set(self._course, id)
            except (Refusal, OSError) as fault:
                sets.faults[id] = str(fault)
                if last := self._sets.loaded.get(id):
                    with self._course.reading() as connection:
                        schedule = load_schedule(connection, id, last.schedule.written)
                    sets.loaded[id] = replace(last, schedule=schedule)
        return sets
