"""Reads a delivery against the student's own problems: which items it answers, and how."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from exercises.parts import Code
from exercises.refusal import Refusal
from exercises.text import Text
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.variants import Variant
from grader.course.submissions.sent_files import FORM, Contents, Delivery, digest
from grader.lms.class_table import boxes
from grader.marking.code.presence import code_text, presence, similar_name
from grader.marking.parse_sheet import read_sheet
from grader.marking.typed import mark_typed
from grader.sandbox.program import read_program
from grader.translation import translator

_ = translator("course")


@dataclass(frozen=True, slots=True)
class Offer:
    """An answer to one item, before the record says whether it is new."""

    fingerprint: str
    """Equal for two answers that say the same."""
    origin: frozenset[str]
    """The digests of the files that it came from."""
    typed: str | None = None
    readable: bool = True


@dataclass
class Reading:
    """All that a delivery holds."""

    delivery: Delivery
    contents: Contents
    paper: Variant
    faults: list[Text]
    """What could not be placed under any item."""
    offers: dict[str, Offer] = field(default_factory=dict)
    unreadable: list[Text] = field(default_factory=list)
    """The answers to parts that could not be read."""
    absent: dict[str, str] = field(default_factory=dict)
    """Code items whose function the code lacks, each with any similar name that it has."""
    aimless: Offer | None = None
    """Code that has none of the asked functions."""


def read_delivery(
    problem_set: ProblemSet, delivery: Delivery, contents: Contents, paper: Variant
) -> Reading:
    """Find the answers, and everything that stands in the way of marking them."""
    reading = Reading(delivery, contents, paper, list(contents.faults))
    for name, text in contents.sheets.items():
        parts = {
            item.id: paper.problems[item.id].parts if item.id in paper.problems else ()
            for item in problem_set.items
        }
        sheet = read_sheet(text, parts)
        if sheet.faults and not all(parts.values()):
            reading.faults.append(_not_issued(problem_set, [id for id in parts if not parts[id]]))
        else:
            reading.faults += [_("{file}: {fault}", file=name, fault=f) for f in sheet.faults]
        _add_typed(reading, problem_set, name, sheet.typed, sheet.lines)
        if sheet.faults:
            # A line that we could not place may answer a blank part, so mending it must be free.
            for id in sheet.typed.keys() & reading.offers.keys():
                if len(sheet.typed[id]) < len(parts[id]):
                    reading.offers[id] = replace(reading.offers[id], readable=False)
    _add_typed(reading, problem_set, FORM, delivery.typed, {})
    if contents.scripts:
        _add_code(reading, problem_set)
    if not (reading.offers or reading.aimless):
        reading.faults += [_("{file} is empty.", file=name) for name in contents.empty]
    return reading


def _not_issued(problem_set: ProblemSet, items: list[str]) -> Text:
    return _(
        "This student has no problem for {items} yet. Run `treegrade generate {set}` first.",
        items=", ".join(items),
        set=problem_set.id,
    )


def _add_typed(
    reading: Reading,
    problem_set: ProblemSet,
    name: str,
    typed: Mapping[str, Mapping[str, str]],
    lines: Mapping[tuple[str, str], int],
) -> None:
    for id, fields in typed.items():
        if not (given := {part: text for part, text in fields.items() if text.strip()}):
            continue
        if all(item.id != id for item in problem_set.items):
            reading.faults.append(_("The set has no item {item}.", item=id[:40]))
        elif id not in reading.paper.problems:
            reading.faults.append(_not_issued(problem_set, [id]))
        elif offer := _typed_offer(reading, name, id, given, lines):
            first = reading.offers.setdefault(id, offer)
            if first.fingerprint != offer.fingerprint:
                twice = _("{file} answers {item} again, differently. Keep one.", file=name, item=id)
                reading.faults.append(twice)


def _typed_offer(
    reading: Reading,
    name: str,
    item: str,
    given: Mapping[str, str],
    lines: Mapping[tuple[str, str], int],
) -> Offer | None:
    parts = reading.paper.problems[item].parts
    given = _by_part(given, [part.id for part in parts])
    for stray in sorted(given.keys() - {part.id for part in parts}):
        fault = _("This student's {item} has no part {part}.", item=item, part=stray[:40])
        reading.faults.append(fault)
    marks = mark_typed(parts, given)
    faults = []
    for mark in marks:
        if mark.verdict == "unreadable":
            place = Text.same(f"{item}.{mark.id}")
            if line := lines.get((item, mark.id)):
                place = _("{file}, line {line} ({part})", file=name, line=line, part=place)
            faults.append(_("{file}: {fault}", file=place, fault=mark.note))
    if isinstance(parts[0], Code) or all(mark.verdict == "blank" for mark in marks):
        reading.faults += faults
        return None
    reading.unreadable += faults
    # The verdict is there in case an echo rounds two different answers to the same text.
    said = [(m.verdict, m.read.en if m.read else given.get(m.id)) for m in marks]
    origin = frozenset([reading.contents.digests[name]])
    return Offer(digest(json.dumps(said).encode()), origin, json.dumps(given), not faults)


def _by_part(given: Mapping[str, str], ids: list[str]) -> dict[str, str]:
    """Put a numbered box under its part's id. Beside an answer to that part, it stays a stray."""
    free = {box: id for box, id in zip(boxes(len(ids)), ids, strict=True) if id not in given}
    return {name if name in ids else free.get(name, name): text for name, text in given.items()}


def _add_code(reading: Reading, problem_set: ProblemSet) -> None:
    contents = reading.contents
    asked = {
        item.id: part
        for item in problem_set.items
        if item.is_code and isinstance(part := reading.paper.problems[item.id].parts[0], Code)
    }
    files = {script: contents.files[name] for name, script in contents.scripts.items()}
    try:
        read_program(files)  # a damaged file is not a wrong answer
    except Refusal as refusal:
        reading.faults.append(refusal.text)
        return
    starter = problem_set.starter.code if problem_set.starter else ""
    found = dict(zip(asked, presence(list(asked.values()), files, starter), strict=True))
    # Names matter only where one file may import another.
    said = [
        (name if len(files) > 1 else "", digest(data.replace(b"\r\n", b"\n").strip()))
        for name, data in sorted(files.items())
    ]
    origin = frozenset(contents.digests[name] for name in contents.scripts)
    offer = Offer(digest(json.dumps(said).encode()), origin)
    reading.offers |= {id: offer for id, state in found.items() if state == "written"}
    if absent := [id for id, state in found.items() if state == "absent"]:
        code, names = code_text(files), [part.id for part in asked.values()]
        reading.absent = {id: similar_name(asked[id].id, code, names) for id in absent}
    if len(reading.absent) == len(asked):
        reading.aimless = offer
