"""Finds which items a submission answers, and any faults that prevent marking them."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from exercises.parts import Code, Part
from exercises.refusal import Refusal
from exercises.text import Text
from grader.course.course import Course
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.variant_codes import check_claims, earlier_papers
from grader.course.problem_sets.variants import Variant, issue, issue_papers
from grader.course.submissions.covering_notes import is_covering_note, unanswered
from grader.course.submissions.duplicates import files_fingerprint, typed_fingerprint
from grader.course.submissions.sent_files import named_member, not_work, sort_files
from grader.course.submissions.submission import FORM, ParsedAnswer, ParsedSubmission, Submission
from grader.lms.class_table import boxes
from grader.marking import asides
from grader.marking.code.fingerprint import fingerprints
from grader.marking.code.presence import presence, similar_name
from grader.marking.code.rivals import rival_faults
from grader.marking.marks import Unreadable
from grader.marking.parse_answer import parse_typed
from grader.marking.parse_sheet import has_answers, read_header, read_sheet
from grader.sandbox.program import DEFINITION, Program, read_program
from grader.translation import translator

_ = translator("course")


def parse(
    course: Course,
    problem_set: ProblemSet,
    submissions: Sequence[Submission],
    check_sandbox: Callable[[], None],
) -> list[tuple[ParsedSubmission, Variant]]:
    """Parse each submission against its student's own variant."""
    every = [sort_files(problem_set, submission) for submission in submissions]
    if any(parsed.scripts for parsed in every):
        check_sandbox()
    codes = {p.submission.student.pk: p.variant_code or "" for p in every}
    with course.reading() as connection:
        claims = check_claims(connection, problem_set.id, codes)
        teams = (problem_set.teams[key] for key in codes if key in problem_set.teams)
        members = [member.pk for team in teams for member in team.members]
        earlier = earlier_papers(connection, problem_set.id, members) if members else {}
    # Issue only shared items: a student cannot have answered a random problem never handed out.
    shared = [item for item in problem_set.items if item.shared]
    staying = [each.student for each in submissions if each.student.pk not in claims.moves]
    variants = issue(course, problem_set, staying, shared)
    variants |= issue_papers(course, problem_set, claims.moves, shared)
    for parsed in every:
        student = parsed.submission.student.pk
        parser = _AnswerParser(problem_set, parsed, variants[student])
        if parsed.scripts:
            parser.add_code()
        doubt = earlier and _which_paper(problem_set, parsed, variants[student], earlier)
        if fault := claims.refused.get(student) or doubt:
            parsed.faults.append(fault)
        else:
            for name, text in parsed.sheets.items():
                parser.add_sheet(name, text)
            parser.add_typed(FORM, parsed.submission.typed, {})
        parser.add_prose()
        if not (parsed.answers or parsed.unrelated_code):
            empty = (name for name, data in parsed.files.items() if not data.strip())
            parsed.faults += [_("{file} is empty.", file=name) for name in empty]
    return [(parsed, variants[parsed.submission.student.pk]) for parsed in every]


def _which_paper(
    problem_set: ProblemSet, parsed: ParsedSubmission, held: Variant, earlier: Mapping[int, str]
) -> Text | None:
    """A fault, if a sheet with no code may answer the paper that a member had before the team."""
    if parsed.variant_code or all(item.shared for item in problem_set.items):
        return None
    parts = {item: problem.parts for item, problem in held.problems.items()}
    for name, text in parsed.sheets.items():
        stated = read_header(text).student
        member = named_member(stated, problem_set, parsed.submission.student) if stated else None
        if member and member.pk in earlier and has_answers(text, parts):
            return _(
                "{file} names {student}, who had another paper before joining the team. At its "
                "top, add the line “variant = {team}” if it answers the team's paper, or "
                "“variant = {own}” if it answers that earlier one.",
                file=name,
                student=member.id,
                team=held.variant,
                own=earlier[member.pk],
            )
    return None


class _AnswerParser:
    """Adds answers and faults to one parsed submission, without touching the database."""

    def __init__(self, problem_set: ProblemSet, parsed: ParsedSubmission, variant: Variant) -> None:
        self._set, self._parsed = problem_set, parsed
        self._parts = {
            item.id: variant.problems[item.id].parts if item.id in variant.problems else ()
            for item in problem_set.items
        }
        self._digests = frozenset(parsed.digests.values())
        self._first: dict[str, tuple[str, str]] = {}
        """For each typed item, the first file that answers it, and that answer's fingerprint."""

    def add_sheet(self, name: str, text: str) -> None:
        parsed = self._parsed
        sheet = read_sheet(text, self._parts, parsed.answers.keys())
        if sheet.faults and not all(self._parts.values()):
            self._not_issued([id for id, parts in self._parts.items() if not parts])
        else:
            parsed.faults += [_("{file}: {fault}", file=name, fault=f) for f in sheet.faults]
        self.add_typed(name, sheet.typed, sheet.lines)
        if sheet.faults:
            # An unparsed line may be the answer to a blank part, so fixing it spends no attempt.
            for id in sheet.typed.keys() & parsed.answers.keys():
                if len(sheet.typed[id]) < len(self._parts[id]) or id in sheet.doubtful:
                    parsed.answers[id] = replace(parsed.answers[id], readable=False)

    def add_typed(
        self,
        name: str,
        typed: Mapping[str, Mapping[str, str]],
        lines: Mapping[tuple[str, str], int],
    ) -> None:
        faults = self._parsed.faults
        for id, fields in typed.items():
            if not (given := {part: text for part, text in fields.items() if text.strip()}):
                continue
            if id not in self._parts:
                faults.append(_("The set has no item {item}.", item=id[:40]))
            elif not self._parts[id]:
                self._not_issued([id])
            elif answer := self._typed_answer(name, id, given, lines):
                self._keep(name, id, answer)

    def _keep(self, name: str, item: str, answer: ParsedAnswer) -> None:
        """Keep a typed answer. If two files answer an item differently, keep neither."""
        if item not in self._first:
            self._first[item] = name, answer.fingerprint
            self._parsed.answers[item] = answer
        elif (first := self._first[item])[1] != answer.fingerprint:
            self._parsed.answers.pop(item, None)
            fault = _(
                "{first} and {second} answer {item} differently, so neither was marked. "
                "Keep one of them.",
                first=first[0],
                second=name,
                item=item,
            )
            self._parsed.faults.append(fault)

    def add_prose(self) -> None:
        """Once all else is read: online text is a fault, unless it is only a covering note."""
        parsed, takes_code = self._parsed, any(item.is_code for item in self._set.items)
        for name, text in parsed.prose.items():
            if not is_covering_note(text, parsed, self._parts):
                parsed.faults.append(not_work(name, takes_code))
            elif unanswered(parsed, self._parts):
                parsed.notes[name] = text

    def add_code(self) -> None:
        parsed = self._parsed
        asked = {id: p for id, parts in self._parts.items() for p in parts if isinstance(p, Code)}
        files = {script: parsed.files[name] for name, script in parsed.scripts.items()}
        try:
            program = read_program(files)
        except Refusal as refusal:  # a damaged file is not a wrong answer
            parsed.faults.append(refusal.text)
            return
        starter = self._set.starter.code if self._set.starter else ""
        origin = frozenset(parsed.digests[name] for name in parsed.scripts)
        parts, whole = list(asked.values()), files_fingerprint(files)
        states, hashes = presence(parts, files, starter), fingerprints(parts, program)
        names = [part.id for part in parts]
        rivals = rival_faults(parts, program)
        parsed.faults += dict.fromkeys(filter(None, rivals))
        answer = ParsedAnswer(whole, origin, sent_with=self._digests, whole_files=whole)
        for id, state, fingerprint, rival in zip(asked, states, hashes, rivals, strict=True):
            if state == "written" and not rival:
                parsed.answers[id] = replace(answer, fingerprint=fingerprint)
            elif state == "absent":
                parsed.absent[id] = similar_name(asked[id].id, program.text, names)
        typed = {id: own for id, own in self._parts.items() if id not in asked}
        unwritten = [p.id for p, state in zip(parts, states, strict=True) if state != "written"]
        if self._add_asides(program, unwritten, typed) or len(parsed.absent) < len(asked):
            return
        if not DEFINITION.search(program.text) and has_answers(program.text, typed):
            # Answers in a notebook's cell, or with no heading, are no failed try at the functions.
            fault = _(
                "{files}: there are answers here, and no code. "
                "Send them as plain text, with headings such as [q1].",
                files=", ".join(parsed.scripts),
            )
            parsed.faults.append(fault)
        else:
            parsed.unrelated_code = answer

    def _add_asides(
        self, program: Program, unwritten: Sequence[str], typed: Mapping[str, Sequence[Part]]
    ) -> bool:
        """Add a fault for work that is only in text cells or comments. True if there is any."""
        parsed, starter, before = self._parsed, self._set.starter, len(self._parsed.faults)
        given = (
            asides.text_cells(starter.content) + asides.comments(starter.code) if starter else []
        )
        cells = [cell for name in parsed.scripts for cell in asides.text_cells(parsed.files[name])]
        cells = [cell for cell in cells if cell not in given]
        files = ", ".join(parsed.scripts)
        parsed.faults += [
            _(
                "{files}: {name} is in a text cell, which is never run. Put it in a code cell.",
                files=files,
                name=name,
            )
            for name in dict.fromkeys(unwritten)
            if any(asides.defines(cell, name) for cell in cells)
        ]
        notes = [line for line in asides.comments(program.text) if line not in given]
        if lost := asides.answered_items([*cells, *notes], typed):
            sheets = [read_sheet(text, self._parts).typed for text in parsed.sheets.values()]
            parsed.faults += [
                _(
                    "{files}: an answer to {item} is in a comment or a text cell, where it is not "
                    "read. Move it to the answer sheet or the item's page.",
                    files=files,
                    item=item,
                )
                for item in lost
                if not any(item in each for each in (*sheets, parsed.submission.typed))
            ]
        return len(parsed.faults) > before

    def _typed_answer(
        self, name: str, item: str, given: Mapping[str, str], lines: Mapping[tuple[str, str], int]
    ) -> ParsedAnswer | None:
        parsed, parts = self._parsed, self._parts[item]
        given = _by_part(given, [part.id for part in parts])
        for stray in sorted(given.keys() - {part.id for part in parts}):
            fault = _("This student's {item} has no part {part}.", item=item, part=stray[:40])
            parsed.faults.append(fault)
        values, faults = parse_typed(parts, given), []
        for id, value in values.items():
            if isinstance(value, Unreadable):
                place = Text.same(f"{item}.{id}")
                if line := lines.get((item, id)):
                    place = _("{file}, line {line} ({part})", file=name, line=line, part=place)
                faults.append(_("{file}: {fault}", file=place, fault=value.text))
        if not values or (isinstance(parts[0], Code) and not parsed.submission.attachments):
            parsed.faults += faults
            return None
        parsed.unreadable += faults
        fingerprint, origin = typed_fingerprint(parts, given, values), parsed.digests[name]
        return ParsedAnswer(
            fingerprint, frozenset([origin]), json.dumps(given), not faults, self._digests
        )

    def _not_issued(self, items: list[str]) -> None:
        self._parsed.faults.append(
            _(
                "This student has no problem for {items} yet. "
                "Run `treegrade generate {set}` first.",
                items=", ".join(items),
                set=self._set.id,
            )
        )


def _by_part(given: Mapping[str, str], ids: list[str]) -> dict[str, str]:
    """Rename a class table's numbered boxes to the parts' ids, unless a part is answered twice."""
    free = {box: id for box, id in zip(boxes(len(ids)), ids, strict=True) if id not in given}
    return {name if name in ids else free.get(name, name): text for name, text in given.items()}
