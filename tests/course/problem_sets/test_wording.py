"""The instructor's own words and images in every medium, and corrections of them."""

import base64
import json
import zipfile
from xml.etree.ElementTree import fromstring

import pypdfium2
import pytest
from bs4 import BeautifulSoup

from tests.commands import run
from tests.courses import CODE, GAIN, RIGHT, make_course, write
from tests.web.sites import serving

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
SVG = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="4"/></svg>'
SET = rf"""
instructions = 'Work **alone**, for R$ 10 e R$ 20. <i>Raw</i> $\log_2 x$ ![Logo](figs/logo.png)'
{GAIN}statement = {{ en = 'A *bank* lends mony.', pt = 'Um banco empresta.' }}

[[item]]
id = "q2"
kind = "review"
question = "leaf"
{CODE}statement = 'Use $p_i$ and ![Logo](figs/logo.png)'
"""
QUESTIONS = r"""
[leaf]
section = "3.10"
ask = "Wich leaf?"
answer = "See ![The key](figs/key.png)"

[leaf.closed.rule]
right = ['![A dot](dot.svg) of $x^2$']
wrong = [{ en = "the rarset", why = 'It errs **most**.', last = true }]
"""


@pytest.fixture
def course(tmp_path):
    course = make_course(tmp_path, SET, students=2)
    write(course.folder / "figs/logo.png", PNG)
    write(course.folder / "figs/key.png", PNG + b"key")
    write(course.folder / "sets/dot.svg", SVG)
    write(course.folder / "questions.toml", QUESTIONS)
    return course


def correct(course):
    course.write_set(SET.replace("mony", "money").replace("alone", "in pairs"))
    edited = QUESTIONS.replace("Wich", "Which").replace("rarset", "rarest")
    write(course.folder / "questions.toml", edited)


def test_pages_notebooks_and_the_terminal_show_the_words(course, tmp_path):
    course.run("generate", "hw1", "--format", "notebook", "--out", tmp_path / "out")
    page = BeautifulSoup((tmp_path / "out/001/problems.html").read_bytes(), "html.parser")
    told = page.select_one(".instructions")
    assert (told.strong.text, told.i, len(told.select("math"))) == ("alone", None, 1)
    assert told.img["src"] == f"data:image/png;base64,{base64.b64encode(PNG).decode()}"
    assert page.select_one(".question em").text == "bank"
    assert page.select_one(".options img")["alt"] == "A dot"
    cells = json.loads((tmp_path / "out/001/hw1.ipynb").read_bytes())["cells"]
    book = "".join(line for cell in cells for line in cell["source"])
    assert r"**alone**, for R\$ 10 e R\$ 20. &lt;i&gt;Raw&lt;/i&gt; $\log_2 x$" in book
    assert "Use $p_i$ and ![Logo](data:image/png;base64," in book
    shown = course.run("show", "hw1", "--student", "001", "--lang", "pt-BR").stdout
    assert "Work alone, for R$ 10 e R$ 20. <i>Raw</i> log₂ x [Logo: figs/logo.png]" in shown
    assert "Um banco empresta." in shown
    sheet = write(tmp_path / "answers.txt", "[q2]\nanswer = B")
    assert "It errs most." in course.run("submit", "hw1", sheet, "--student", "001").stdout


def test_a_reprint_has_the_images_and_the_corrected_words(course, tmp_path):
    course.run("show", "hw1", "--student", "001")
    correct(course)
    course.run("generate", "hw1", "--format", "pdf", "--out", tmp_path / "out")
    with pypdfium2.PdfDocument(tmp_path / "out/papers.pdf") as pdf:
        text = "".join(page.get_textpage().get_text_range() for page in pdf)
        assert any(isinstance(each, pypdfium2.PdfImage) for each in pdf[0].get_objects())
    assert "Work in pairs" in text
    assert "A bank lends money." in text
    assert "Erratum" not in text


def test_moodle_and_canvas_get_the_words_with_their_files(course, tmp_path):
    course.run("generate", "hw1", "--format", "moodle", "--out", tmp_path / "bank.xml")
    bank = fromstring((tmp_path / "bank.xml").read_bytes())
    told = bank.find("question[@type='description']/questiontext")
    choice, last = bank.findall("question[@type='multichoice']/answer")
    for element, content, latex in ((told, PNG, r"\(\log_2 x\)"), (choice, SVG, r"\(x^2\)")):
        assert base64.b64decode(element.findtext("file")) == content
        assert f"@@PLUGINFILE@@/{element.find('file').get('name')}" in element.findtext("text")
        assert latex in element.findtext("text")
    assert last.findtext("feedback/text") == "It errs <strong>most</strong>."
    assert "<em>bank</em>" in bank.findtext("question[@type='cloze']/questiontext/text")

    course.run("generate", "hw1", "--format", "qti", "--out", tmp_path / "quiz.zip")
    with zipfile.ZipFile(tmp_path / "quiz.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    xml = "".join("".join(fromstring(v).itertext()) for k, v in files.items() if k.endswith("xml"))
    assert "<strong>alone</strong>" in xml
    for content in (PNG, SVG, PNG + b"key"):
        [name] = (name for name in files if files[name] == content)
        assert f"FILEBASE%24/{name}" in xml


def test_the_site_gives_images_only_to_their_reader_and_shows_errata_at_once(course):
    with serving(course) as site:
        student = site.student()
        address = student.get("/sets/hw1").html.select_one(".instructions img")["src"]
        reply = student.get(address)
        assert (reply.body, reply.headers["Content-Type"]) == (PNG, "image/png")
        assert "sandbox" in reply.headers["Content-Security-Policy"]
        assert site.nobody().get(address).status == 401
        assert site.student("002").get(address).status == 404
        assert student.get(address.replace("logo", "key")).status == 404

        page = student.post("/sets/hw1/items/q2", {"part-answer": "B"})
        assert page.html.select_one(".remark strong").text == "most"
        assert b"key.png" not in page.body
        correct(course)
        assert "Read the erratum in: q1, q2." in student.get("/sets/hw1").text
        page = student.get("/sets/hw1/items/q2")
        assert "Where it said “the rarset”, read “the rarest”" in page.text
        assert page.html.select(".marks .options li")[1].text == "B the rarest"

        write(course.folder / "questions.toml", "[leaf")
        assert "Which leaf?" in student.get("/sets/hw1/items/q2").text
        assert "questions.toml is not valid TOML" in site.instructor().get("/instructor").text
        correct(course)
        course.run("release", "hw1")
        page = student.get("/sets/hw1/items/q2")
        assert "Erratum" not in page.text
        assert student.get(page.html.select(".solution img")[-1]["src"]).body == PNG + b"key"


def test_a_correction_gives_the_class_one_wording_and_keeps_answers_and_keys(course):
    before = course.json("show", "hw1", "--student", "001", "--key")
    course.submit(RIGHT + "[q2]\nanswer = A")
    correct(course)
    early, late = (course.json("show", "hw1", "--student", id, "--key") for id in ("001", "002"))
    assert early[0].pop("errata") == [
        {"before": "A *bank* lends mony.", "after": "A *bank* lends money."}
    ]
    assert [each["after"] for each in early[1].pop("errata")] == ["Which leaf?", "the rarest"]
    assert early == late
    assert [each["parts"] for each in early] == [each["parts"] for each in before]
    assert "read “Work in pairs, for" in course.run("show", "hw1", "--student", "001").stdout
    assert course.standing()[0] == 6
    done = course.run("regrade", "hw1", "--jobs", 1)
    assert (done.stdout, done.stderr) == ("Nothing changes.\n", "")


def test_a_datasets_description_is_markdown_and_can_be_corrected(tmp_path):
    item = '[[item]]\nid = "q1"\nkind = "root"\ndataset = "d.csv"\ndescription = "**Lons** given"'
    course = make_course(tmp_path, item)
    write(course.folder / "sets/d.csv", "a,b,y\nx,u,no\nx,v,no\nz,u,yes\nz,v,yes\nx,u,yes\n")
    assert "Lons given" in course.run("show", "hw1", "--student", "001").stdout
    course.write_set(item.replace("Lons", "Loans"))
    early, late = (course.run("show", "hw1", "--student", id) for id in ("001", "002"))
    assert "Where it said “Lons given”, read “Loans given”" in early.stdout
    assert "\nLoans given\n" in late.stdout
    assert "Lons" not in late.stdout
    assert "changed" not in early.stderr


def test_a_backup_holds_the_images(course, tmp_path):
    course.run("backup", tmp_path / "backup.zip")
    run("restore", tmp_path / "backup.zip", tmp_path / "again")
    assert (tmp_path / "again/figs/key.png").read_bytes() == PNG + b"key"
    assert (tmp_path / "again/figs/logo.png").read_bytes() == PNG


def test_bad_words_are_refused_with_the_file_the_key_and_the_fix(course, tmp_path):
    outside = write(tmp_path / "outside.png", PNG)
    (course.folder / "link.png").symlink_to(outside)
    (course.folder / "secret.png").symlink_to(course.folder / "secret")
    write(course.folder / "big.png", PNG + bytes(2_000_000))
    faults = {
        "'![](../../outside.png)'": "is not in the course folder",
        "'![](../outside.png)'": "is not in the course folder",
        f"'![]({outside})'": "is not in the course folder",
        "'![](link.png)'": "is not in the course folder",
        "'![](https://example.edu/a.png)'": "is not in the course folder",
        "'![](secret.png)'": "is not a PNG, JPEG, GIF or SVG",
        "'![](big.png)'": "is over 2 MB",
        "'![](figs/lgo.png)'": "there is no image",
        r'"$\frac{1}{2}$"': "single quotes",
        "3": "put the text in double quotes",
        f"'{'x' * 20_001}'": "over 20,000 characters",
    }
    for value, fault in faults.items():
        course.write_set(f"{GAIN}statement = {value}")
        message = course.run("grades", "hw1", status=1).stderr
        assert all(piece in message for piece in ("hw1.toml, item q1", "`statement`", fault)), value
    write(course.folder / "questions.toml", QUESTIONS.replace("dot.svg", "none.svg"))
    message = course.run("grades", "hw1", status=1).stderr
    assert "questions.toml, `leaf.closed.rule.right[1]`: there is no image" in message
