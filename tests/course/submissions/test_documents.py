"""Answer sheets saved as documents, and a class's work wrapped in one zip too many."""

import io
import random
import zipfile

import plutoprint
import pytest

from grader.lms.documents import read_document
from tests.courses import GAIN, RIGHT, make_course, write


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def docx(lines, more=""):
    # Word splits a line into runs wherever its spelling checker has been.
    runs = (f"<w:r><w:t>{line[:3]}</w:t></w:r><w:r><w:t>{line[3:]}</w:t></w:r>" for line in lines)
    body = "".join(f"<w:p>{each}</w:p>" for each in runs) + more
    return zipped({"word/document.xml": f'<w:document xmlns:w="w">{body}</w:document>'})


def odt(lines, more=""):
    body = "".join(f"<text:p><text:span>{x[:3]}</text:span>{x[3:]}</text:p>" for x in lines) + more
    xml = f'<d xmlns:text="t" xmlns:style="s">{body}</d>'
    return zipped({"mimetype": "", "opendocument": "", "content.xml": xml})


def rtf(lines, more=""):
    return ("{\\rtf1\\ansi{\\fonttbl{\\f0 Arial;}}" + "\\par\n".join(lines) + more + "}").encode()


def pdf(lines, more=""):
    book, file = plutoprint.Book(), io.BytesIO()
    book.load_html("<br>".join(lines) + more + "<p>Página 1</p>")
    book.write_to_pdf_stream(file)
    return file.getvalue()


RAISED = {
    docx: '<w:p><w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>2</w:t></w:r></w:p>',
    odt: '<style:text-properties style:text-position="super 58%"/>',
    rtf: "{\\super 2}",
    pdf: "<sup>2</sup>",
}


@pytest.mark.parametrize("save", RAISED)
def test_a_document_is_marked_unless_its_plain_text_could_mislead(tmp_path, save):
    course = make_course(tmp_path, GAIN)
    lines = ["student = 001", "# " + 6 * "A comment that wraps. ", *RIGHT.splitlines()]
    raised = save(RIGHT.splitlines(), RAISED[save])
    files = {
        "Lista 1.bin": save(lines),
        "002/a.bin": raised,
        "003/a.bin": save(lines)[:-40] + b"\\'",
    }
    listed = [entry["reason"] for entry in course.grade(files)["attention"]]
    assert any("raised or struck-out" in reason for reason in listed)
    assert [course.standing(id) for id in ("001", "002")] == [(5, 1, False), (None, 0, True)]
    assert course.standing("003")[2]


def test_text_is_also_raised_by_its_position_or_by_a_named_style():
    assert read_document(docx([], '<w:rPr><w:position w:val="8"/></w:rPr>')).has_extras
    word = '<w:style w:styleId="Up"><w:vertAlign w:val="superscript"/></w:style>'
    writer = '<style:style style:name="Up"><p style:text-position="super 58%"/></style:style>'
    for style in ("Up", "Other"):
        text = f'<d xmlns:w="w"><w:rStyle w:val="{style}"/><span style-name="{style}"/></d>'
        for files in (
            {"word/document.xml": text, "word/styles.xml": word},
            {"mimetype": "", "opendocument": "", "content.xml": text, "styles.xml": writer},
        ):
            assert read_document(zipped(files)).has_extras == (style == "Up")


def test_a_pdf_shows_a_strike_out_and_an_underline_is_none():
    assert read_document(pdf(["gain = <s>0,5</s>1"])).has_extras
    assert not read_document(pdf(["<u>gain = (0,51)</u>"], "<hr>")).has_extras


def test_a_paragraphs_indent_is_kept():
    word = '<w:p><w:pPr><w:ind w:left="708" w:firstLine="708"/></w:pPr><w:t>b</w:t></w:p>'
    assert read_document(docx(["a"], word)).text == "a\n        b\n"
    text = read_document(pdf(["a"], "<ul><p>b</p><p>W</p></ul><p>c</p>")).text
    a, b, w, c = (len(line) - len(line.lstrip()) for line in text.splitlines() if line)
    assert a == c < b == w


def test_a_cell_of_an_rtf_table_is_a_line():
    assert read_document(rtf([r"gain =\cell 0,048\cell\row"])).text.split() == [
        "gain",
        "=",
        "0,048",
    ]


def test_words_arrow_and_the_depth_of_a_list_are_kept():
    item = (
        '<w:p><w:pPr><w:numPr><w:ilvl w:val="1"/></w:numPr></w:pPr><w:r><w:t>a </w:t>'
        '<w:sym w:font="Wingdings" w:char="F0E0"/></w:r><w:del><w:t>x</w:t></w:del></w:p>'
    )
    assert read_document(docx([], item)).text == "    a \uf0e0\n"


@pytest.mark.parametrize("save", [docx, odt, rtf])
def test_a_damaged_or_huge_document_is_no_traceback(save):
    rng, whole = random.Random(0), save(RIGHT.splitlines())
    for _ in range(300):
        data = bytearray(whole)
        for _ in range(3):
            data[rng.randrange(len(data))] = rng.choice(b"\\{}'u-9<\xff\0")
        document = read_document(bytes(data))
        assert document is None or len(document.text) < len(whole)
    assert read_document(save(["x" * 3_000_000])) is None


def test_a_table_in_a_zip_and_a_zip_in_a_zip_are_opened(tmp_path):
    course = make_course(tmp_path, GAIN)
    forms = zipped({"Lista 1.csv": "id,q1.parent\n001,0.94\n"})
    download = zipped({"Student 002_12_assignsubmission_file/answers.txt": RIGHT})
    own = zipped({"answers.txt": "student = 003\n" + RIGHT})
    for content in (forms, zipped({"drive/Lista 1.zip": download, "drive/trabalho.zip": own})):
        assert not course.json("grade", "hw1", write(tmp_path / "a.zip", content))["attention"]
    assert [row["points"] for row in course.grades().values()] == [1, 5, 5]
