"""Pages come out of every kind of file, and a bad file costs only itself."""

import shutil
import warnings
import zipfile

import pytest
from PIL import Image

from benchmarks.filled_pages import write_pdf
from grader.scanning import Fault, Picture, is_empty, pictures, place, stack


def grey(shade):
    return Image.new("L", (60, 80), shade)


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "scans").mkdir()
    write_pdf([grey(10), grey(20)], folder / "a.pdf")
    (folder / "b.pdf").write_bytes(b"%PDF-1.7 and no more")
    grey(30).save(folder / "c.tif", save_all=True, append_images=[grey(40)])
    Image.new("RGB", (4000, 3000), (50, 50, 50)).save(folder / "d.jpg")
    (folder / "e.jpg").write_bytes((folder / "d.jpg").read_bytes()[:2000])
    Image.new("I;16", (60, 80), 60 * 257).save(folder / "f.png")
    (folder / "g.txt").write_text("notes")
    (folder / ".DS_Store").write_text("litter")
    return folder


@pytest.mark.parametrize("zipped", [False, True])
def test_every_page_is_given_with_its_place(folder, zipped):
    if zipped:
        shutil.make_archive(folder, "zip", folder)
    found = list(pictures(folder.with_suffix(".zip") if zipped else folder, "up"))
    good = [each for each in found if isinstance(each, Picture)]
    assert {each.where: round(each.image.getpixel((30, 30)), -1) for each in good} == {
        "up/a.pdf, page 1": 10,
        "up/a.pdf, page 2": 20,
        "up/c.tif, page 1": 30,
        "up/c.tif, page 2": 40,
        "up/d.jpg": 50,
        "up/f.png": 60,
    }
    assert all(max(each.image.size) <= stack.LONG_SIDE + 1 for each in good)
    faults = [each.where for each in found if isinstance(each, Fault)]
    assert faults == ["up/b.pdf", "up/e.jpg", "up/g.txt"]


@pytest.mark.parametrize(
    ("limit", "value", "name", "words"),
    [
        ("PIXELS", 4000, "a.pdf", "million pixels"),
        ("PIXELS", 4000, "d.jpg", "million pixels"),
        ("PAGES", 1, "a.pdf", "more than 1 pages"),
        ("PAGES", 1, "c.tif", "more than 1 pages"),
        ("FILE_BYTES", 100, "a.pdf", "larger than"),
    ],
)
def test_what_is_past_a_limit_is_refused(folder, monkeypatch, limit, value, name, words):
    monkeypatch.setattr(stack, limit, value)
    assert words in list(pictures(folder / name))[-1].reason


def test_a_zip_is_judged_by_what_it_unpacks_to(tmp_path, monkeypatch):
    monkeypatch.setattr(stack, "FILE_BYTES", 10_000)
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.png", bytes(20_000))
    [fault] = pictures(path)
    assert "larger than" in fault.reason


def test_nothing_to_read_is_said(tmp_path):
    assert list(pictures(tmp_path, "up")) == [Fault("up", "It holds no pages.")]
    [fault] = pictures(tmp_path / "absent.pdf")
    assert "No such file" in fault.reason


def test_a_tiff_that_is_cut_short_anywhere_is_read_or_listed(folder):
    whole = (folder / "c.tif").read_bytes()
    for length in range(len(whole) // 2 - 20, len(whole) // 2 + 140, 10):
        (folder / "c.tif").write_bytes(whole[:length])
        with warnings.catch_warnings(action="ignore"):
            found = list(pictures(folder / "c.tif"))
        assert found
        assert all(each.where.startswith("c.tif") for each in found)


def drawn_pdf(path, *pages):
    """A PDF with a page for each (width, height, depth). It paints itself 10**depth times."""
    forms = "".join(
        f"{100 + n} 0 obj <</Subtype/Form/BBox[0 0 99 99]/Resources<</XObject<</F {99 + n} 0 R>>>>"
        f"/Length {len(body)}>> stream\n{body}\nendstream endobj\n"
        for n in range(6)
        for body in ["/F Do " * 10 if n else "0 0 m 99 9 l 9 99 l f"]
    )
    kids = "".join(
        f"{10 + n} 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 {wide} {high}]/Contents 3 0 R"
        f"/Resources<</XObject<</F {100 + depth} 0 R>>>>>> endobj\n"
        for n, (wide, high, depth) in enumerate(pages)
    )
    names = " ".join(f"{10 + n} 0 R" for n in range(len(pages)))
    path.write_text(
        "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n"
        f"2 0 obj <</Type/Pages/Count {len(pages)}/Kids[{names}]>> endobj\n"
        f"3 0 obj <</Length 5>> stream\n/F Do\nendstream endobj\n{forms}{kids}"
        "trailer <</Root 1 0 R>>\n%%EOF",
        newline="\n",
    )
    return path


def test_a_page_that_takes_too_long_costs_only_itself_until_the_file_is_given_up(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(stack, "PAGE_SECONDS", 1.5)
    monkeypatch.setattr(stack, "SLOW_PAGES", 2)
    plain, endless = (99, 99, 0), (99, 99, 5)
    path = drawn_pdf(tmp_path / "a.pdf", plain, endless, plain, endless, plain)
    found = list(pictures(path))
    assert [type(each) for each in found] == [Picture, Fault, Picture, Fault, Fault]
    assert [each.where for each in found[1:3]] == ["a.pdf, page 2", "a.pdf, page 3"]
    assert "more than 1.5 seconds" in found[1].reason
    assert found[4] == Fault("a.pdf", "Its pages after page 4 were not read.")


def test_a_page_of_any_size_is_drawn_within_the_limit_and_listed(tmp_path):
    path = drawn_pdf(tmp_path / "a.pdf", (10**8, 10**8, 0), (14400, 1, 0), (1, 14400, 0))
    found = list(pictures(path))
    assert [max(each.image.size) <= stack.LONG_SIDE + 1 for each in found] == [True] * 3
    assert all("No QR code" in place(each).reason for each in found)
    assert is_empty(found[0])
