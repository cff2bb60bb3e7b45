"""Loads the built-in questions, with an instructor's additions and rewordings laid over them."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Any

from exercises.library import section_order
from exercises.quiz.question import ClosedForm, Question
from exercises.refusal import Refusal
from exercises.validation import parse_toml, suggest, validate

Bank = Mapping[str, Question]
"""Questions by id: the five review questions in their order, then the others by section."""

REVIEW = ("pure-node", "entropy-range", "gain-meaning", "gini-intuition", "why-greedy")
FOLDER = Path(__file__).with_name("questions")


def load_bank(own: Mapping[str, str] = MappingProxyType({})) -> Bank:
    """The bank, given an instructor's files as `{file name: TOML text}`.

    A key that a file gives replaces the same key of a question with that id; the rest stays.
    """
    tables, questions = map(dict, _built_in())
    for name, text in own.items():
        for id, table in parse_toml(text, name).items():
            where = f"{name}, question `{id}`"
            if not isinstance(table, dict):
                raise Refusal(f"{name}: `{id}` is not a question. Start each with its `[id]` line.")
            if id not in tables and "section" not in table:
                raise Refusal(
                    f"{where}: a new question needs `section`, `ask` and `answer`. "
                    f"To reword a question, use its id. {suggest(id, tables)}"
                )
            tables[id] = _overlay(tables.get(id, {}), table)
            questions[id] = _question(tables[id], where)
    others = sorted(questions, key=lambda id: section_order(questions[id].section))
    return {id: questions[id] for id in (*REVIEW, *others)}


@cache
def _built_in() -> tuple[Mapping[str, Any], Mapping[str, Any]]:
    """The built-in questions, both as raw TOML tables and as validated `Question`s."""
    tables: dict[str, Any] = {}
    for path in sorted(FOLDER.glob("[!.]*.toml")):
        tables |= parse_toml(path.read_text(encoding="utf-8"), path.name)
    return tables, {id: _question(table, f"question `{id}`") for id, table in tables.items()}


def _overlay(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> dict[str, Any]:
    """Tables merge key by key. A list is replaced whole, and `false` removes a key."""
    merged = dict(ours)
    for key, value in theirs.items():
        if value is False and key in merged:
            del merged[key]
        elif isinstance(value, dict) and isinstance(merged.get(key), dict):
            merged[key] = _overlay(merged[key], value)
        else:
            merged[key] = value
    return merged


def _question(table: Mapping[str, Any], where: str) -> Question:
    forms = table.get("closed", {})
    if not isinstance(forms, dict) or not all(isinstance(f, dict) for f in forms.values()):
        raise Refusal(f"{where}: give each closed form a name, as in `[ID.closed.NAME]`.")
    closed = {name: validate(ClosedForm, f, f"{where}, form `{name}`") for name, f in forms.items()}
    return validate(Question, {**table, "closed": closed}, where)
