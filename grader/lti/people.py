"""A person as a launch or a list of members describes them."""

import json
import unicodedata
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from pydantic import TypeAdapter, ValidationError

Role = Literal["student", "assistant", "instructor"]

MAX_LENGTH = 200
SECTION_PARAMETERS = {
    "groups": "$Moodle.Person.userGroupIds",
    "sections": "$com.instructure.User.sectionNames",
}
"""The custom parameters that ask Moodle for a person's groups, and Canvas for their sections."""

_MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"


@dataclass(frozen=True)
class Person:
    """Text that the platform does not share is empty."""

    subject: str
    role: Role | None
    name: str = ""
    email: str = ""
    number: str = ""
    """The institution's id for them, which Moodle calls the ID number."""
    groups: tuple[str, ...] | None = None
    """The ids of their groups, or None if this message does not say."""
    sections: tuple[str, ...] | None = None
    """The names of their sections, or None if this message does not say."""

    @property
    def label(self) -> str:
        details = ", ".join(filter(None, (self.number, self.email)))
        return f"{self.name or self.subject} ({details})" if details else self.name or self.subject

    def to_json(self) -> str:
        return _PERSON.dump_json(self).decode()

    @staticmethod
    def from_json(text: str) -> "Person":
        return _PERSON.validate_json(text)


_PERSON = TypeAdapter(Person)
_NAMES = TypeAdapter(list[str])


def read_person(
    subject: str,
    roles: Collection[str],
    details: Mapping[str, object],
    number: object,
    custom: Mapping[str, object],
) -> Person:
    parts = (clean(details.get(key)) for key in ("given_name", "family_name"))
    return Person(
        subject,
        course_role(roles),
        name=clean(details.get("name")) or clean(" ".join(parts)),
        email=clean(details.get("email")),
        number=clean(number),
        groups=_listed(custom.get("groups")),
        sections=_listed(custom.get("sections")),
    )


def course_role(roles: Collection[str]) -> Role | None:
    """Our role for a person's roles in the course. One in the institution counts for nothing."""
    own = {role.removeprefix(_MEMBERSHIP).lstrip("#/") for role in roles}
    if any(role.startswith("Instructor#TeachingAssistant") for role in own):
        return "assistant"  # who has the general role of Instructor too
    if "TeachingAssistant" in own:
        return "assistant"
    if "Instructor" in own:
        return "instructor"
    return "student" if "Learner" in own else None


def clean(value: object) -> str:
    """One short line of printable text."""
    text = unicodedata.normalize("NFC", str(value)) if isinstance(value, str | int) else ""
    return "".join(filter(str.isprintable, " ".join(text.split())))[:MAX_LENGTH]


def _listed(value: object) -> tuple[str, ...] | None:
    """A JSON list, or values between commas. An unknown variable comes back as it is."""
    text = json.dumps(value) if isinstance(value, list | int) else value
    if not isinstance(text, str) or text.startswith("$"):
        return None
    names = text.split(",")
    with suppress(ValidationError):
        names = _NAMES.validate_json(text)
    return tuple(filter(None, map(clean, names[:100])))
