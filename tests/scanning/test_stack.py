"""Pages come out of every kind of file, and a bad file costs only itself."""

import shutil
import warnings
import zipfile

import pytest
from PIL import Image

from benchmarks.filled_pages import write_pdf
from grader.scanning import Fault, Picture, pictures, stack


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
def test_every_page_is_given_with_its_place(folder, zipped, monkeypatch):
    monkeypatch.setattr("PIL.ImageFile.LOAD_TRUNCATED_IMAGES", True)  # as after printing a paper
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
