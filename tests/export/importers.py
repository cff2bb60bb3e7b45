"""Reads our exports by the rules that Moodle's and Canvas's importers follow, and marks by them."""

import html
import io
import re
import zipfile
from dataclasses import dataclass
from xml.etree import ElementTree

GAP = re.compile(r"\{(\d+):([A-Z_]+):(.*?)(?<!\\)\}", re.DOTALL)
ALTERNATIVE = re.compile(r"(=|%-?\d+%)(.+?)(?:(?<![\\&])#(.*))?", re.DOTALL)


@dataclass
class Answer:
    text: str
    fraction: float
    feedback: str
    tolerance: float = 0


@dataclass
class Field:
    """A Moodle question's answers, or one gap's."""

    type: str
    answers: list[Answer]

    def mark(self, typed):
        """The first answer that matches, if any does."""
        return next((answer for answer in self.answers if self._matches(answer, typed)), None)

    def _matches(self, answer, typed):
        if answer.text == "*":
            return True
        if self.type == "numerical":
            return abs(float(typed) - float(answer.text)) <= answer.tolerance + 1e-12
        return answer.text.casefold() == typed.casefold()


def shown(markup):
    """What a browser shows of HTML."""
    return html.unescape(re.sub(r"<[^>]*>", "", markup or ""))


def moodle_questions(data):
    """The questions of each category."""
    categories = {}
    for question in ElementTree.fromstring(data):
        if question.get("type") == "category":
            current = categories.setdefault(question.findtext("category/text"), [])
        else:
            current.append(question)
    return categories


def moodle_fields(question):
    if question.get("type") == "cloze":
        gaps = GAP.findall(question.findtext("questiontext/text"))
        return [_gap(type.lower(), alternatives) for _weight, type, alternatives in gaps]
    answers = [
        Answer(
            shown(answer.findtext("text")),
            float(answer.get("fraction")),
            shown(answer.findtext("feedback/text")),
            float(answer.findtext("tolerance") or 0),
        )
        for answer in question.iter("answer")
    ]
    return [Field(question.get("type"), answers)]


def _gap(type, alternatives):
    answers = []
    for alternative in alternatives.split("~"):
        lead, *pieces = ALTERNATIVE.fullmatch(alternative).groups("")
        text, feedback = (shown(re.sub(r"\\([}#])", r"\1", html.unescape(p))) for p in pieces)
        text, _, tolerance = text.partition(":") if type == "numerical" else (text, "", "")
        fraction = 100 if lead == "=" else float(lead.strip("%"))
        answers.append(Answer(text, fraction, feedback, float(tolerance or 0)))
    return Field(type, answers)


def unzip(data):
    """Each file of a QTI zip: XML as a tree with no namespaces, and anything else as bytes."""
    files = {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            files[name] = archive.read(name)
            if name.endswith(".xml"):
                files[name] = ElementTree.fromstring(files[name])
                files[name].set("xmlns", files[name].tag[1:].partition("}")[0])
                for element in files[name].iter():
                    element.tag = element.tag.partition("}")[2]
    return files


def canvas_groups(files):
    """Each question group, by its title."""
    path = files["imsmanifest.xml"].find(".//resource[@type='imsqti_xmlv1p2']/file").get("href")
    return {group.get("title"): group for group in files[path].findall("*/section/section")}


def canvas_field(item, label):
    return item.findtext(f".//qtimetadatafield[fieldlabel='{label}']/fieldentry")


def canvas_accepts_number(item, typed):
    """Canvas keeps four decimals, and takes every range for a right one."""
    ranges = [c for c in item.iter("conditionvar") if c.find("vargte") is not None]
    value = round(float(typed), 4)
    return any(float(c.findtext("vargte")) <= value <= float(c.findtext("varlte")) for c in ranges)


def canvas_accepts(item, *given):
    """Whether these texts, or idents of choices, meet a condition that gives the marks."""

    def holds(test):
        if test.tag == "varequal":
            return test.text in given
        return all(map(holds, test)) if test.tag == "and" else not holds(test[0])

    scoring = [c for c in item.iter("respcondition") if c.findtext("setvar") == "100"]
    if item.find(".//response_lid[@ident='response']") is not None:
        scoring = scoring[:1]  # Canvas's choice_interaction.rb reads no further under this name
    return any(holds(test) for condition in scoring for test in condition.find("conditionvar"))
