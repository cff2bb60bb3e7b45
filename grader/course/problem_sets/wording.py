"""A set's `instructions` and an item's `statement`. Students always read today's words.

The words that a student was issued are stored only to tell them what has been corrected.
"""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import create_model

from exercises.kind import Model
from exercises.problem import Problem
from exercises.prose import errata
from exercises.quiz.bank import Bank
from exercises.quiz.issued import reworded
from exercises.quiz.question import Wording
from exercises.refusal import Refusal
from exercises.text import Text
from exercises.validation import validate
from grader.course.course import Course
from grader.course.problem_sets.set_files import ItemFile, ItemSpec
from grader.render.wording import bad_formulas, shown_images, texts

MAX_WORDS = 20_000  # characters in one language


@dataclass(frozen=True)
class ItemWords:
    """An item's wording as it is today."""

    statement: Text | None = None
    description: str | None = None  # of its dataset
    bank: Bank | None = None  # if it draws review questions

    def applied(self, problem: Problem) -> Problem:
        """A problem that is being drawn, with these words."""
        data = _described(problem.data, self.description)
        return replace(problem, data=data, statement=self.statement)

    def corrected(self, issued: Problem) -> Problem:
        """An issued problem in today's words, with an erratum for each that it had otherwise."""
        today = self.applied(reworded(issued, self.bank) if self.bank else issued)
        descriptions = [_description(each.data) for each in (issued, today)]
        before, after = (Text.same(text) if text else None for text in descriptions)
        own = errata([(issued.statement, today.statement), (before, after)])
        return replace(today, errata=(*own, *today.errata))


def item_words(
    course: Course, entry: ItemFile, written: ItemSpec, issued: ItemSpec, where: str
) -> ItemWords:
    """Check and read the words of an item's `entry`, whose spec is `written`."""
    # A course's own kind may have an option of this name.
    given = None if "statement" in written.options else entry.statement
    description = _description(written.data)
    read_wording(course.folder, "description", description, where)
    draws_questions = issued.kind == "review" and issued.data is None
    return ItemWords(
        read_wording(course.folder, "statement", given, where),
        description,
        course.library.kind("review").options.bank() if draws_questions else None,
    )


def without_words(spec: ItemSpec) -> ItemSpec:
    """What is frozen of a spec."""
    return replace(spec, data=spec.data and _described(dict(spec.data), None))


def _description(data: Any) -> str | None:
    table = (data or {}).get("table")
    return table.get("description") if isinstance(table, dict) else None


def _described(data: dict[str, Any], description: str | None) -> dict[str, Any]:
    if _description(data) == description or not isinstance(data.get("table"), dict):
        return data
    table = {name: value for name, value in data["table"].items() if name != "description"}
    return data | {"table": table | ({"description": description} if description else {})}


def read_wording(folder: Path, key: str, written: object, where: str) -> Text | None:
    """Check the value of a key that holds Markdown: a string, or a table of `en` and `pt`."""
    if written is None or (isinstance(written, str) and not written.strip()):
        return None
    values = {key: written}
    model = create_model("Words", __base__=Model, **{key: (Wording, ...)})  # type: ignore[call-overload]
    wording: Wording = getattr(validate(model, values, where), key)
    if any(len(text) > MAX_WORDS for _key, text in texts(values)):
        raise Refusal(f"{where}: `{key}` is over {MAX_WORDS:,} characters long. Shorten it.")
    if faults := bad_formulas(values, where):
        raise Refusal("\n".join(faults[:5]))
    shown_images(folder, values, where)
    return wording.text


def dump_wording(text: Text | None) -> str | None:
    return json.dumps([text.en, text.pt]) if text else None


def load_wording(stored: str | None) -> Text | None:
    return Text(*json.loads(stored)) if stored else None
