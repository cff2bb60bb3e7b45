import os
import shutil
import subprocess

import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from playwright.sync_api import sync_playwright

from grader.course.demo.folder import clear_folder, seal_folder
from grader.sandbox.runner import PRETEND_NO_SANDBOX
from tests.commands import COMMAND, need, run, run_json
from tests.courses import write


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The demo in Portuguese, run by somebody whose environment names their real course."""
    home = tmp_path_factory.mktemp("demo")
    real = {"TREEGRADE_DATABASE": f"sqlite:///{home}/real.db", "TREEGRADE_COURSE": f"{home}/real"}
    done = subprocess.run(
        [*COMMAND, "demo", "--lang", "pt-BR"],
        cwd=home,
        env=os.environ | real,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    return home / "treegrade-demo", done.stdout


def test_it_shows_the_real_commands_a_named_mistake_and_files_that_exist(demo):
    folder, said = demo
    shown = {line.split()[2] for line in said.splitlines() if line.startswith("$ treegrade")}
    assert shown >= {"init", "roster", "generate", "grade", "grades", "feedback", "report"}
    assert "unweighted-mean" in said
    assert "Você" in said
    assert "treegrade --course treegrade-demo serve" in said
    files = [word for word in said.split() if word.startswith("treegrade-demo/")]
    assert len(files) == 5
    assert all((folder.parent / name).is_file() for name in files)


def test_it_leaves_the_course_and_database_of_the_environment_alone(demo):
    assert list(demo[0].parent.iterdir()) == [demo[0]]


def test_the_report_finds_what_the_class_was_given(demo):
    report = run_json("--course", demo[0], "report", "hw1")
    found = {
        name: [person["student"] for person in report[name]]
        for name in ("missing", "provisional", "stuck", "leads")
    }
    assert (found["missing"], found["provisional"]) == (["017"], ["009", "022"])
    assert {"005", "020"} <= set(found["stuck"])
    assert "026" in found["leads"]
    names = {mistake["name"] for mistake in report["mistakes"]}
    assert names >= {"unweighted-mean", "natural-log", "log-of-zero", "stopped-early"}


def test_its_lab_is_handed_out_as_notebooks_and_graded(demo):
    points = {
        row["student"]: row["points"] for row in run_json("--course", demo[0], "grades", "lab1")
    }
    assert (points["001"], points["002"], points["007"]) == (2, 1, 1)


def test_the_report_needs_no_inline_style_script_or_other_file(demo):
    page = BeautifulSoup((demo[0] / "report.html").read_text(encoding="utf-8"), "html.parser")
    assert page.select("svg[role=img][aria-label]")
    assert not page.select("[style], main style, script, link, [src], [href]:not([href^='#'])")


def test_the_report_is_accessible_and_fits_a_phone(demo):
    need(chromium := shutil.which("chromium"), "chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 360, "height": 640})
        page.goto((demo[0] / "report.html").as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            found = Axe().run(page, options={"runOnly": ["wcag2a", "wcag2aa", "wcag21aa"]})
            assert found.violations_count == 0, found.generate_report()


def test_it_runs_again_and_with_no_sandbox(demo, tmp_path, monkeypatch):
    monkeypatch.setenv(PRETEND_NO_SANDBOX, "1")
    folder = shutil.copytree(demo[0], tmp_path / "again")
    assert "--no-sandbox" in run("demo", folder, "--lang", "en").stdout
    assert not list(folder.glob("earlier-*"))
    report = run_json("--course", folder, "report", "hw1")
    assert "log-of-zero" in [mistake["name"] for mistake in report["mistakes"]]


@pytest.mark.parametrize("name", ["mine", "mine/course.toml"])
def test_it_refuses_what_it_did_not_make(tmp_path, name):
    mine = write(tmp_path / name, "my own")
    assert "did not make it" in run("demo", tmp_path / "mine", status=1).stderr
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [mine]
    assert mine.read_text(encoding="utf-8") == "my own"


def test_work_done_in_a_demos_folder_is_kept(tmp_path):
    clear_folder(tmp_path)
    write(tmp_path / "sets" / "hw1.toml", "the demo's")
    seal_folder(tmp_path)
    notes = write(tmp_path / "notes.txt", "my notes")
    write(tmp_path / "sets" / "hw2.toml", "my set")
    aside = clear_folder(tmp_path)
    assert (aside / "sets" / "hw2.toml").read_text(encoding="utf-8") == "my set"
    assert notes.exists()
    assert not (tmp_path / "sets").exists()
