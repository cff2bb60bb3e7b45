"""A student's unsent work on one page of the site, and the rules for which version the page shows.

Only a form that has seen the newest work may replace it. Any other version is set aside, to be
offered back, so that no device silently overwrites another and nothing typed is thrown away.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from grader.files import digest

PASTED = "solution.py"
"""The name under which the editor's text is sent."""
MOST_ASIDE = 10
MOST_UPLOADS_ASIDE = 2
"""Older versions keep only their text, since the student still has the files."""

Files = Mapping[str, bytes]


def files_key(files: Files) -> str:
    """A hash of some files that ignores what a text box changes: line ends and outer spaces."""
    hashes = {name: digest(data.replace(b"\r\n", b"\n").strip()) for name, data in files.items()}
    return digest(json.dumps(hashes, sort_keys=True).encode())


@dataclass(frozen=True)
class Upload:
    """Describes uploaded files. Their bytes are stored apart, so an autosave never copies them."""

    key: str
    names: Sequence[str]
    text: str
    """What the editor shows for them, which is nothing if there are several."""
    attempt: int | None = None
    """The primary key of the attempt that holds the bytes, if they were sent already."""


@dataclass(frozen=True)
class Version:
    """The contents of an answer form at one moment."""

    values: Mapping[str, list[str]] = field(default_factory=dict)
    """For each part that is not blank: the typed text, or the chosen letters."""
    code: str = ""
    upload: Upload | None = None
    tab: str = ""
    """The browser tab that saved it as the student typed, if one did."""

    @property
    def files(self) -> Upload | None:
        """The upload, which is the answer unless the student has since changed the editor."""
        is_untouched = self.upload and self.upload.text.strip() == self.code.strip()
        return self.upload if is_untouched else None

    @property
    def is_blank(self) -> bool:
        return not (self.values or self.code.strip() or self.files)

    @property
    def key(self) -> str:
        """A hash that is equal for versions that would send the same thing."""
        code = self.files.key if self.files else files_key({PASTED: self.code.encode()})
        return digest(json.dumps([self.values, code], sort_keys=True).encode())


@dataclass(frozen=True)
class Seen:
    """The state of a draft that a form was drawn from, and the tabs that the form speaks for."""

    revision: int
    answer: int
    tabs: Sequence[str] = ()


@dataclass(frozen=True)
class Draft:
    """One student's versions of one page."""

    answer: int
    """The primary key of the page's latest answer, however it was sent, or 0."""
    sent: Version
    """That answer, as a form would hold it."""
    revision: int = 0
    """How often `unsent` has changed."""
    unsent: Version | None = None
    aside: tuple[Version, ...] = ()
    """Versions that newer work displaced, the latest first."""

    @property
    def shown(self) -> Version:
        return self.unsent or self.sent

    def is_stale(self, version: Version, seen: Seen | None) -> bool:
        """Whether saving or sending this would replace work that its form has never shown."""
        if seen is None or version.key == self.shown.key:
            return False
        is_own = self.unsent is None or self.unsent.tab in seen.tabs
        return seen.answer < self.answer or not (is_own or seen.revision == self.revision)

    def saving(self, version: Version, seen: Seen | None) -> Self:
        """Make a version the one that the page shows or, if it is stale, set it aside."""
        if version.key == self.shown.key:
            return self
        if seen is None:  # a script's form, which says nothing of what it has seen
            return self.restoring(version)
        if self.is_stale(version, seen):
            # A stale tab saves again at each pause, and its last version holds the earlier ones.
            others = tuple(old for old in self.aside if old.tab not in seen.tabs)
            return replace(self, aside=others).setting_aside(version)
        return self._showing(version)

    def restoring(self, version: Version) -> Self:
        """Show a version, and set aside the one that it replaces."""
        return self._showing(replace(version, tab="")).setting_aside(self.unsent)

    def setting_aside(self, version: Version | None) -> Self:
        if version is None or version.is_blank:
            return self
        known, kept, uploads = {self.shown.key, self.sent.key}, [], 0
        for each in (version, *self.aside):
            uploads += bool(each.files)
            if not each.files or uploads > MOST_UPLOADS_ASIDE:
                each = replace(each, upload=None)
            if each.key not in known and not each.is_blank:
                known.add(each.key)
                kept.append(each)
        return replace(self, aside=tuple(kept[:MOST_ASIDE]))

    def discarding(self, key: str) -> Self:
        return replace(self, aside=tuple(old for old in self.aside if old.key != key))

    def after_sending(self, version: Version, seen: Seen | None) -> Self:
        """Forget a version that is now stored as an attempt."""
        return replace(self.saving(version, seen), unsent=None).discarding(version.key)

    def _showing(self, version: Version) -> Self:
        unsent = None if version.is_blank or version.key == self.sent.key else version
        return replace(self, revision=self.revision + 1, unsent=unsent).discarding(version.key)
