"""`generate --format pdf`: its pages, and the way from a paper back to a grade."""

import json
import re
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import groupby

import numpy as np
import pypdfium2
import pytest
import ziamath
import zxingcpp
from openpyxl import load_workbook
from PIL import ExifTags, Image

from exercises.text import LANGUAGES
from grader.course.course import Course
from grader.course.problem_sets.loading import load_set
from grader.course.problem_sets.printed_pages import find_page
from grader.course.problem_sets.variants import unnamed_papers
from grader.export.pdf_worker import PrintablePaper, print_batch
from grader.export.typesetting import placeholder, typeset
from tests.courses import SmallCourse, make_course, write
from tests.export.sets import EVERY_KIND
from tests.problems import LIBRARY

SHORT = 'title = "Exam"\nitem = [{ id = "q1", kind = "gini" }]'
EXAM = """
item = [
    { id = "q1", kind = "gain", points = 3 },
    { id = "q2", kind = "purity" },
    { id = "q3", kind = "tree", max_depth = 1 },
]
"""


def seeded_course(*args, **options):
    course = make_course(*args, **options)
    write(course.folder / "secret", "the same papers on every run")
    return course


def generate(course, *args, out="exam"):
    result = course.run("generate", "hw1", "--format", "pdf", "--out", course.scratch / out, *args)
    return result, course.scratch / out


def pages(path):
    """The text of each page, with its spacing evened out."""
    with pypdfium2.PdfDocument(path) as pdf:
        assert {tuple(map(round, page.get_size())) for page in pdf} == {(595, 842)}
        return [" ".join(page.get_textpage().get_text_bounded().split()) for page in pdf]


def layout(out):
    return json.loads((out / "layout.json").read_text())


def scanned(course, path):
    """Each page as a scanner sees it: its darkness at 10 dots to the millimetre, and its record."""
    with Course(course.folder) as opened, pypdfium2.PdfDocument(path) as pdf:
        for page in pdf:
            picture = page.render(scale=254 / 72).to_pil()
            (code,) = zxingcpp.read_barcodes(picture.crop((1760, 140, 1940, 320)))
            colours = np.array(picture)
            assert (colours[..., 0] == colours[..., 2]).all()
            yield colours[..., 0] < 128, find_page(opened, code.text)


def assert_printed_as_laid_out(course, out):
    """Each page has its corner marks, and each cell its outline and nothing else."""
    listed = []
    for number, (dark, page) in enumerate(scanned(course, out / "papers.pdf"), start=1):
        for x, y in ((100, 100), (2000, 100), (100, 2870), (2000, 2870)):
            assert dark[y - 24 : y + 24, x - 24 : x + 24].all()
            assert dark[y - 45 : y + 45, x - 45 : x + 45].sum() < 52**2
        for box in page.layout.boxes:
            listed.append((number, box.part, list(map(list, box.cells))))
            assert len(box.again) == (0 if box.kind == "picture" else len(box.cells))
            for cell in box.cells + box.again:
                x, y, width, height = (round(10 * mm) for mm in cell)
                own = dark[y : y + height, x : x + width]
                down, across = own[:, width // 2], own[height // 2]
                assert all(edge.any() for edge in (down[:3], down[-3:], across[:3], across[-3:]))
                assert not own[10:-10, 10:-10].any()
    assert listed == [(box["page"], box["part"], box["cells"]) for box in layout(out)]


def by_variant(path):
    """The pages of each paper, going by the code on every one of them."""
    coded = groupby(pages(path), lambda page: re.search(r"Variante? ([A-Z]{6})", page)[1])
    return {code: list(own) for code, own in coded}


def spare_papers(course, count):
    with Course(course.folder) as opened:
        return list(unnamed_papers(opened, load_set(opened, "hw1"), count))


def type_in(path, student, **cells):
    book = load_workbook(path)
    header = [cell.value for cell in book.active[1]]
    (row,) = (row for row in book.active.iter_rows() if row[0].value == student)
    for column, text in cells.items():
        row[header.index(column)].value = text
    book.save(path)


def test_each_paper_fills_whole_sheets_and_every_page_says_whose_it_is(tmp_path):
    course = seeded_course(tmp_path, SHORT, students=4)  # with the spares, enough to need workers
    _, out = generate(course, "--variants", 5)
    papers, keys = by_variant(out / "papers.pdf"), by_variant(out / "keys.pdf")
    assert list(papers) == list(keys)
    assert list(papers)[4:] == [paper.variant for paper in spare_papers(course, 5)]
    owners = [f"Student {id} · {id}" for id in course.students] + ["Exam"] * 5
    for owner, (front, back) in zip(owners, papers.values(), strict=True):
        assert all(words in front for words in (owner, "Page 1", "Signature", "Gini impurity"))
        assert all(words in back for words in (owner, "Page 2", "More room for working"))
    asks_name = ["Name and student number" in front for front, _ in papers.values()]
    assert asks_name == [False] * 4 + [True] * 5
    placed = [(box["student"], box["variant"], box["page"]) for box in layout(out)]
    assert placed == list(zip(course.students + [None] * 5, papers, range(1, 18, 2), strict=True))
    for id, paper, key in zip(course.students, papers.values(), keys.values(), strict=False):
        answer = course.json("show", "hw1", "--student", id, "--key")[0]["parts"][0]["key"]
        assert f"Gini impurity: {answer}" in key[0]
        assert answer not in " ".join(paper)
        assert len(key) == 2


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_kind_is_printed_with_its_table_whole_and_a_box_for_each_part(tmp_path, lang):
    course = seeded_course(tmp_path, EVERY_KIND, students=1, lang=lang)
    result, out = generate(course)
    (paper,), (key,) = (by_variant(out / name).values() for name in ("papers.pdf", "keys.pdf"))
    assert len(paper) % 2 == len(key) % 2 == 0
    assert all(re.search(rf"(Page|Página) {n}\b", page) for n, page in enumerate(paper, start=1))
    assert not re.search(r"\\[a-z(]", " ".join(paper + key))
    for problem in course.json("show", "hw1", "--student", "001"):
        heading = f"{problem['item']} {LIBRARY.kind(problem['kind']).title.to(lang)} §"
        for own in (paper, key):
            (page,) = (page for page in own if heading in page)
            rows = problem["data"].get("table", {}).get("rows", [])
            numbered = "".join(rf".*? {number}(?= \w+ \w)" for number in range(1, len(rows) + 1))
            assert re.match(numbered, page.partition(heading)[2])
        boxes = [box for box in layout(out) if box["item"] == problem["item"]]
        assert [box["part"] for box in boxes] == [part["id"] for part in problem["parts"]]
        if problem["kind"] != "code":  # which may go on over the page, to leave none blank
            assert all(heading in paper[box["page"] - 1] for box in boxes)
    assert "gain_" not in " ".join(paper + key)
    assert len(re.findall("Entropy is in bits|A entropia é medida em bits", " ".join(paper))) == 1
    assert_printed_as_laid_out(course, out)
    assert "code: handwritten code cannot be run" in result.stderr
    assert "WARNING" not in result.stderr


def test_answers_typed_from_papers_earn_what_the_same_answers_earn_online(tmp_path):
    course = seeded_course(tmp_path, EXAM, students=2)
    _, out = generate(course, "--variants", 1)
    (spare,) = spare_papers(course, 1)
    named = course.json("show", "hw1", "--student", "001", "--key")
    unnamed = [q.problem.describe(q.id, "en", key=True) for q in spare.questions]
    online = SmallCourse(shutil.copytree(course.folder, tmp_path / "online"), tmp_path / "s", [])
    expected = []
    for student, problems, code in (("001", named, ""), ("002", unnamed, spare.variant)):
        typed = {(p["item"], part["id"]): part["key"] for p in problems for part in p["parts"]}
        typed["q1", "parent"] = f"{float(typed['q1', 'parent']) - 0.05:.3f}".replace(".", ",")
        typed["q1", "gain"] = f"{round(1000 * float(typed['q1', 'gain'])) - 50}/1000"
        cells = {".".join(column): text for column, text in typed.items()}
        type_in(out / "answers.xlsx", student, variant=code.lower(), **cells)
        lines = [f"variant = {code}"] if code else []
        for item, columns in groupby(typed, lambda column: column[0]):
            lines += [f"[{item}]", *(f"{part} = {typed[item, part]}" for _, part in columns)]
        expected.append(online.submit("\n".join(lines), student=student))
    graded = course.json("grade", "hw1", out / "answers.xlsx")
    assert graded == {"results": expected, "attention": [], "import": 1}
    for result in expected:
        verdicts = [part["verdict"] for item in result["items"] for part in item["parts"]]
        assert [v for v in verdicts if v != "correct"] == ["wrong", "follow-through"]


def test_parts_named_after_each_variants_attributes_share_numbered_columns(tmp_path):
    course = seeded_course(tmp_path, 'item = [{ id = "q1", kind = "best-attribute" }]')
    table = generate(course)[1] / "answers.xlsx"
    assert next(load_workbook(table).active.values)[3:] == ("q1.box1", "q1.box2", "q1.box3")
    papers = by_variant(table.with_name("papers.pdf")).values()
    for id, paper in zip(course.students, papers, strict=True):
        parts = course.json("show", "hw1", "--student", id, "--key")[0]["parts"]
        for number, part in enumerate(parts, start=1):
            label = "Gain of" if part["type"] == "number" else "Best attribute"
            assert f"{number}. {label}" in paper[0]
            type_in(table, id, **{f"q1.box{number}": part["key"]})
    graded = course.json("grade", "hw1", table)
    assert ([result["points"] for result in graded["results"]], graded["attention"]) == (
        [1, 1, 1],
        [],
    )


def test_printing_again_gives_the_same_papers_and_keeps_a_table_that_was_typed_in(tmp_path):
    course = seeded_course(tmp_path, SHORT, students=1)
    _, out = generate(course, out="Exam.PDF")
    first, table = pages(out), out.with_name("Exam-answers.xlsx")
    assert out.with_name("Exam-keys.pdf").exists()
    course.run("roster", "import", write(tmp_path / "late.csv", "id,name\n002,Student 002\n"))
    generate(course, out="Exam.PDF")
    assert pages(out)[:2] == first
    type_in(table, "002", **{"q1.gini": "0,5"})
    typed = table.read_bytes()
    assert "Kept" in generate(course, out="Exam.PDF")[0].stderr
    assert table.read_bytes() == typed


@pytest.mark.parametrize(
    ("kinds", "sides"),
    [("gain best-attribute root", 2), ("gain root tree threshold greedy-trap many-values", 4)],
)
def test_three_calculations_take_one_sheet_and_six_items_two(tmp_path, kinds, sides):
    items = "".join(f'[[item]]\nid = "{kind}"\nkind = "{kind}"\n' for kind in kinds.split())
    course = seeded_course(tmp_path, items, students=1, lang="pt-BR")
    assert len(pages(generate(course)[1] / "papers.pdf")) == sides


def test_a_wide_table_stays_on_the_page_and_a_long_one_starts_under_its_question(tmp_path):
    course = seeded_course(
        tmp_path, 'item = [{ id = "q1", kind = "root", dataset = "d.csv" }]', students=1
    )
    header = ",".join([*(f"attribute_number_{k}" for k in range(6)), "outcome"])
    rows = [",".join("ab"[n >> k & 1] for k in (*range(6), 0)) for n in range(80)]
    write(course.folder / "sets/d.csv", "\n".join([header, *rows]))
    _, out = generate(course)
    (asking,) = (page for page in pages(out / "papers.pdf") if "The root of the tree" in page)
    assert "outcome 1 a a a a a a a 2 b a a a a a b" in asking
    assert_printed_as_laid_out(course, out)


def test_a_line_that_is_too_wide_and_a_statement_that_is_too_long_move_no_box(tmp_path):
    lines = [f"Line {n} is **bold** {'nevertheless ' * n}".strip() for n in range(40)]
    statement = "\n\n".join(["x" * 300, f"**{'y' * 300}** y", *lines])
    item = f'[[item]]\nid = "q1"\nkind = "gini"\nstatement = """{statement}"""'
    course = seeded_course(tmp_path, item, students=1)
    _, out = generate(course)
    texts = pages(out / "papers.pdf")
    assert "x" * 300 + "y" in texts[1].replace(" ", "")
    assert " ".join(texts).split().count("nevertheless") == sum(range(40))
    assert_printed_as_laid_out(course, out)


def test_a_photo_is_printed_upright_and_stored_once_for_several_papers(tmp_path):
    course = seeded_course(tmp_path, f'instructions = "![A photo](photo.jpg)"\n{SHORT}')
    noise = np.random.default_rng(0).integers(0, 60, (600, 1200, 3), dtype=np.uint8)
    noise[:, :600, 0] += 190
    noise[:, 600:, 2] += 190
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6  # The left side is the top.
    Image.fromarray(noise).save(photo := course.folder / "photo.jpg", exif=exif, quality=90)
    papers = generate(course)[1] / "papers.pdf"
    assert papers.stat().st_size < 2 * photo.stat().st_size
    with pypdfium2.PdfDocument(papers) as pdf:
        red, _, blue = np.array(pdf[4].render(scale=25.4 / 72).to_pil(), int).transpose(2, 0, 1)
    top, bottom = np.argwhere(red - blue > 100), np.argwhere(blue - red > 100)
    assert [*np.ptp(top, axis=0), *np.ptp(bottom, axis=0)] == pytest.approx([50] * 4, abs=2)
    assert bottom.min(axis=0) - top.min(axis=0) == pytest.approx([50, 0], abs=1)


def test_one_student_is_printed_with_the_institution_and_the_date_and_no_formulas(tmp_path):
    course = seeded_course(tmp_path, f"due = 2099-03-10T10:00:00\nformulas = false\n{SHORT}")
    course.configure('institution = "A University"')
    front, _ = pages(generate(course, "--student", "002")[1] / "papers.pdf")
    assert all(words in front for words in ("A University", "March 10, 2099", "Student 002"))
    assert not re.search("Formulas|Gini impurity is", front)
    refused = course.run("generate", "hw1", "--out", tmp_path, "--student", "009", status=1)
    assert "no student `009`" in refused.stderr


def test_a_page_is_known_after_a_reprint_and_a_rename_and_goes_with_its_student(tmp_path):
    course = seeded_course(tmp_path, SHORT, students=1)

    def records(path):
        return [page for _, page in scanned(course, path / "papers.pdf")]

    front, back = records(first := generate(course)[1])
    assert [(p.page, p.pages, len(p.layout.boxes)) for p in (front, back)] == [(1, 2, 1), (2, 2, 0)]
    generate(course)
    assert course.count("printed_pages") == 2
    course.write_set(f'instructions = "No phones."\n{SHORT}')
    moved, _ = records(generate(course, out="again")[1])
    assert (moved.paper_pk, moved.variant) == (front.paper_pk, front.variant)
    assert moved.layout.boxes[0].cells[0][1] > front.layout.boxes[0].cells[0][1]
    course.run("rename", "hw1", "exam")
    assert records(first) == [replace(page, set_id="exam") for page in (front, back)]
    course.run("roster", "remove", "001", "--erase")
    assert records(first) == [None, None]


def test_rewording_a_printed_set_is_noticed_until_it_is_printed_again(tmp_path):
    course = seeded_course(tmp_path, EXAM, students=1)
    generate(course)
    course.write_set(EXAM.replace("points = 3", "points = 4"))
    assert "reworded" not in course.run("grades", "hw1").stderr
    course.write_set(
        'instructions = "Hush."' + EXAM.replace('"purity"', '"purity", statement = "Hi."')
    )
    assert "you reworded the instructions, q2, and" in course.run("grades", "hw1").stderr
    generate(course)
    assert "reworded" not in course.run("grades", "hw1").stderr


def test_names_and_titles_stay_text(tmp_path):
    name, title = '<b>Zoë</b> "}" \\(x\\)', '</title><h1 data-latex="x"> & @page {'
    course = seeded_course(tmp_path, SHORT.replace('"Exam"', f"'{title}'"), students=0)
    row = '001,"{}"'.format(name.replace('"', '""'))
    course.run("roster", "import", write(tmp_path / "roster.csv", f"id,name\n{row}\n"))
    for page in pages(generate(course)[1] / "papers.pdf"):
        assert name in page
        assert title in page


def test_without_the_extra_it_names_the_install_command_and_issues_nothing(tmp_path):
    course = seeded_course(tmp_path, SHORT, students=1)
    hidden = "import sys; sys.modules['plutoprint'] = None; import grader.cli.main as m; m.main()"
    args = course.command("generate", "hw1", "--format", "pdf", "--out", tmp_path / "exam")[3:]
    done = subprocess.run([sys.executable, "-c", hidden, *args], capture_output=True, text=True)
    assert done.returncode == 1
    assert "'plutoprint>=" in done.stderr
    assert course.count("problems") == 0


def printed(body):
    """One page of HTML through the press."""
    css = "body { font: 40px sans-serif } .formula { font-family: formulas }"
    return pypdfium2.PdfDocument(print_batch([PrintablePaper(body, "")], css)[0])[0]


def ink(body):
    """Where a page is dark."""
    return np.array(printed(body).render(scale=2).to_pil().convert("L")) < 128


def test_a_formula_sits_on_the_baseline_of_its_text():
    def bottom(word):
        dark = ink(f'<span style="padding: 9px; line-height: 120px"></span>{word}')
        return np.flatnonzero(dark.any(axis=1))[-1]

    assert bottom(placeholder("H = 1", False)) == pytest.approx(bottom("H"), abs=1)
    assert bottom(placeholder(r"\frac{1}{2}", False)) > bottom("H") + 20


@pytest.mark.parametrize(
    "latex",
    [
        r"{} - \frac{ 9 }{ 14 } \, \log_2 \left(\frac{ 5 }{ 14 }\right)^2",
        r"H_{\text{o pai}} \approx \sum_i \sqrt{\text{0,048}}",
        r"\boxed{x < 1}",
    ],
)
def test_a_formula_is_printed_as_ziamath_draws_it(latex):
    box = typeset(placeholder(latex, False))
    style = re.search(r'style="[^"]*"', box)[0]
    svg = ziamath.Latex(latex, size=12, margin=0.5).svg().replace("<svg", f"<svg {style}", 1)
    ours, theirs = ink(box), ink(svg)
    assert (ours & theirs).sum() > 0.9 * (ours | theirs).sum() > 0


def test_the_press_fetches_no_url_and_reads_no_file(tmp_path):
    asked = []

    class Listener(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    sheet = write(tmp_path / "own.css", 'p::after { content: "from a file" }')
    with HTTPServer(("127.0.0.1", 0), Listener) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            page = printed(
                f'<link rel="stylesheet" href="{sheet.as_uri()}"><p>Text</p>'
                f'<img src="http://127.0.0.1:{server.server_port}/picture.png">'
            )
        finally:
            server.shutdown()
    assert (asked, page.get_textpage().get_text_bounded().strip()) == ([], "Text")
