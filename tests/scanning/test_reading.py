"""A page is found in a scan or a photo, and its boxes are read or left for a person."""

import io
from pathlib import Path
from random import Random

import pytest
import segno
from PIL import Image, ImageDraw

from benchmarks.filled_pages import MM, Hand, Struck, photographed, read_digits, scanned
from grader import paper_layout as paper
from grader.scanning import Fault, Page, Picture, is_empty, place, read_box
from grader.scanning.network import WEIGHTS

DIGITS = read_digits(Path(__file__).parents[1] / "data/digits.png")
QR = paper.qr_text("ABCDEFGH23456789", 1)
NUMBERS = ["0.971", "1.585", "0.247", "0.118", "0.736", "0.017", "1.000", "0.694", "0.5", ".42"]


def number(x, y):
    rows = [
        tuple((x + 7 * n + paper.DECIMAL_GAP * (n > 0), top, 7, 9) for n in range(4))
        for top in (y, y + 11)
    ]
    return paper.Box("q", "", "number", *rows, decimals=3)


def choice(x, y, several=False):
    rows = [tuple((x + 12 * n, top, 4.5, 4.5) for n in range(4)) for top in (y, y + 8)]
    return paper.Box("q", "", "choice", *rows, labels=tuple("abcd"), several=several)


def grid(make, y, answers):
    return [(make(20 + 45 * (n % 4), y + 26 * (n // 4)), text) for n, text in enumerate(answers)]


PLAIN = grid(number, 40, NUMBERS)
STRUCK = grid(number, 120, [Struck(text) for text in NUMBERS[:4]])
AGAIN = grid(number, 146, [Struck("0.333", text) for text in NUMBERS[:4]])
EMPTY = [
    (number(20, 175), ""),
    (choice(65, 175), ""),
    (paper.Box("q", "", "picture", ((120, 175, 70, 20),)), ""),
]
CHOSEN = [
    (choice(20, 205), "b"),
    (choice(80, 205, several=True), "a; d"),
    (choice(140, 205), Struck("a", "c")),
]
DOUBTFUL = [
    (choice(20, 230), "a; b"),
    (choice(80, 230), Struck("d")),
    (paper.Box("q", "", "picture", ((20, 250, 170, 25),)), "A tree"),
]
TWICE, GAP = number(110, 92), number(155, 92)


def sheet(answers=(), qr=QR, marks=paper.MARK_CENTRES):
    page = Image.new("L", (round(210 * MM), round(297 * MM)), 255)
    draw, hand = ImageDraw.Draw(page), Hand(DIGITS, Random(0), brazilian=True)
    for x, y in marks:
        draw.rectangle([at * MM for at in (x - 2.5, y - 2.5, x + 2.5, y + 2.5)], 0)
    segno.make_qr(qr, error="m").save(code := io.BytesIO(), kind="png", scale=10)
    x, y, side, _ = (round(at * MM) for at in paper.QR_CELL)
    page.paste(Image.open(code).convert("L").resize((side, side)), (x, y))
    for box, answer in answers:
        outline = draw.ellipse if box.kind == "choice" else draw.rectangle
        for x, y, wide, high in box.cells + box.again:
            outline([at * MM for at in (x, y, x + wide, y + high)], outline=0, width=2)
        hand.write(page, vars(box), answer)
    return page


@pytest.fixture(scope="module", params=[scanned, photographed])
def page(request):
    odd = [(TWICE, ""), (GAP, "0.9 1")]
    paper = sheet(PLAIN + STRUCK + AGAIN + EMPTY + CHOSEN + DOUBTFUL + odd)
    hand = Hand(DIGITS, Random(0))
    for cells in (TWICE.cells, TWICE.again):
        hand.write(paper, vars(TWICE) | {"cells": cells}, "0.250")
    placed = place(Picture("one", request.param(paper, Random(3))))
    assert isinstance(placed, Page)
    assert placed.qr_text == QR
    return placed


def test_most_numbers_are_read_with_confidence_and_none_of_those_wrongly(page):
    sure = [(read.text, text) for box, text in PLAIN if (read := read_box(page, box)).confident]
    assert len(sure) >= 8
    assert all(float(read) == float(text) for read, text in sure)


def test_a_struck_number_is_no_answer_and_the_second_row_replaces_it(page):
    for box, _ in STRUCK:
        read = read_box(page, box)
        assert (read.text, read.confident, read.blank) == ("", False, False)
    sure = [(read.text, text) for box, text in AGAIN if (read := read_box(page, box)).confident]
    assert len(sure) >= 3
    assert all(read == text.again for read, text in sure)


def test_empty_boxes_are_blank(page):
    assert [read_box(page, box).blank for box, _ in EMPTY] == [True] * 3


def test_bubbles_give_their_labels(page):
    readings = [read_box(page, box) for box, _ in CHOSEN]
    assert [read.text for read in readings if read.confident] == ["b", "a; d", "c"]


def test_what_only_a_person_can_settle_comes_with_its_picture(page):
    not_printed = number(120, 226)
    for box in [*(box for box, _ in DOUBTFUL), TWICE, GAP, not_printed]:
        read = read_box(page, box)
        assert (read.confident, read.blank) == (False, False)
        assert Image.open(io.BytesIO(read.picture)).width > 150


@pytest.mark.parametrize("angle", [0, 90, 180, 263])
def test_a_page_is_placed_any_way_up(angle):
    turned = sheet(CHOSEN[:1]).rotate(angle, expand=True, fillcolor=255)
    assert read_box(place(Picture("one", turned)), CHOSEN[0][0]).text == "b"


def test_a_scan_may_lose_one_mark_and_a_bubble_is_not_taken_for_it():
    box = choice(14, 272)
    torn = sheet([(box, "a")], marks=[paper.MARK_CENTRES[n] for n in (0, 1, 3)])
    read = read_box(place(Picture("one", scanned(torn, Random(1)))), box)
    assert (read.text, read.confident) == ("a", True)


def test_a_page_that_cannot_be_placed_says_why():
    two = Image.new("L", (3400, 2339), 255)
    two.paste(sheet())
    two.paste(sheet(qr=paper.qr_text("OTHER", 2)), (1700, 0))
    for image, words in [
        (sheet(qr="a menu"), "No QR code"),
        (Image.new("L", (1, 1)), "No QR code"),
        (sheet().crop((0, 0, 1654, 1500)), "corner marks"),
        (sheet(marks=()), "corner marks"),
        (two, "more than one page"),
    ]:
        fault = place(Picture("one", image))
        assert isinstance(fault, Fault)
        assert words in fault.reason


def test_the_back_of_a_sheet_is_empty_unless_it_is_written_on():
    back = Image.new("L", (1654, 2339), 255)
    assert is_empty(Picture("back", scanned(back, Random(0))))
    Hand(DIGITS, Random(0)).write(back, vars(number(50, 50)), "0.971")
    assert not is_empty(Picture("back", scanned(back, Random(0))))


def test_the_weights_are_small():
    assert WEIGHTS.stat().st_size < 2_000_000


def test_faint_pencil_is_not_taken_for_an_empty_box():
    boxes = [box for box, _ in EMPTY]
    paper = sheet(EMPTY)
    for box, answer in zip(boxes, ["0.5", "b", "A tree"], strict=True):
        Hand(DIGITS, Random(0), shade=200).write(paper, vars(box), answer)
    page = place(Picture("one", scanned(paper, Random(0))))
    assert [read_box(page, box).blank for box in boxes] == [False] * 3
