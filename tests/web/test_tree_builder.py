"""The builder by itself, on a bare page. The student's journey uses it inside the site."""

from pathlib import Path

import pytest

import grader
from exercises.rules import spell
from grader.marking.typed import mark_typed
from grader.render.environment import STYLESHEET, environment
from grader.render.formulas import mathml
from reference.builder import grow
from reference.settings import Settings
from reference.table import Table
from reference.tree import Binary, Leaf, walk
from tests.problems import drawn, pinned
from tests.tree_problems import AGES

WEB = Path(grader.__file__).parent / "web"
WORDS = {"en": ("Split by", "Leaf that predicts"), "pt-BR": ("Dividir por", "Folha que prevê")}
SMALL = {"columns": ["sky", "play"], "rows": [["sun", "yes"], ["rain", "no"], ["sun", "yes"]]}


@pytest.fixture
def open_builder(browser):
    page = browser.new_page(viewport={"width": 360, "height": 700})

    def show(part, lang="en"):
        macros = environment(lang, mathml, WEB / "templates").get_template("tree_builder.html")
        widget = macros.module.tree_builder(part, "rules")
        page.set_content(f'<main>{widget}<textarea id="rules"></textarea></main>')
        page.add_style_tag(path=STYLESHEET)
        page.add_style_tag(path=WEB / "static" / "tree-builder.css")
        page.add_script_tag(path=WEB / "static" / "tree-builder.js")
        return page

    yield show
    page.close()


def verdict(page, part):
    return mark_typed([part], {"tree": page.input_value("#rules")})[0].verdict


def choices(page):
    return page.locator("select option:checked").all_inner_texts()


@pytest.mark.parametrize(("lang", "numeric"), [("en", False), ("pt-BR", True)])
def test_a_tree_built_by_hand_earns_what_its_typed_rules_earn(open_builder, lang, numeric):
    (part,) = drawn("tree", 3, numeric=numeric).parts
    page = open_builder(part, lang)
    split, leaf = WORDS[lang]

    def name(cell):
        return spell(cell, part.names).to(lang)

    for path, node in walk(grow(Table(part.columns, part.rows), Settings())):
        place = " & ".join(f"{name(c.attribute)} {c.operator} {name(c.value)}" for c in path)
        selects = page.locator(f'select[aria-label$=": {place}"]' if path else "select")
        if isinstance(node, Leaf):
            selects.first.select_option(label=f"{leaf} {name(node.label)}")
        else:
            selects.first.select_option(label=f"{split} {name(node.attribute)}")
        if isinstance(node, Binary):
            selects.nth(1).select_option(label=f"≤ {name(node.threshold)}")
    built = choices(page)
    assert sorted(page.input_value("#rules").split("\n")) == sorted(
        part.answer.to(lang).split("\n")
    )
    assert verdict(page, part) == "correct"
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    page.fill("#rules", "")
    assert len(choices(page)) == 1
    page.fill("#rules", part.answer.en.upper())
    assert choices(page) == built


def test_the_keyboard_alone_builds_a_tree_and_shows_the_rows_of_each_branch(open_builder):
    (part,) = pinned("tree", table=SMALL).parts
    page = open_builder(part)
    for key in ("Tab", "Tab", "ArrowDown", "Tab", "Tab", "ArrowDown"):
        page.keyboard.press(key)
    assert page.locator("summary").all_inner_texts() == ["Rows: 1, 2, 3", "Rows: 1, 3", "Rows: 2"]
    assert verdict(page, part) == "unreadable"
    for key in ("Tab", "Tab", "ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    assert page.input_value("#rules") == "sky = sun -> yes\nsky = rain -> no"


def test_arrowing_past_a_numeric_split_and_back_keeps_its_subtree(open_builder):
    (part,) = pinned("tree", table=AGES).parts
    page = open_builder(part)
    page.fill("#rules", part.answer.en)
    built, root = choices(page), page.locator("select").first
    for away, back in ("ArrowDown", "ArrowUp"), ("ArrowUp", "ArrowDown"):
        root.press(away)
        assert choices(page) != built
        root.press(back)
        assert (choices(page), verdict(page, part)) == (built, "correct")


def test_rules_that_the_builder_cannot_show_are_left_alone(open_builder):
    (part,) = pinned("tree", table=SMALL).parts
    page = open_builder(part)
    for typed in (
        "if sky = sun then yes\nif sky = rain then no",
        "sky = sun -> yes\nsky = rain\n    -> no",
        "sky = sun -> yes (2)\nsky != sun -> no",
        "sky?\n├─ sun → yes\n└─ rain → no",
        "{'sky': {'sun': 'yes', 'rain': 'no'}}",
    ):
        page.fill("#rules", "")
        page.locator("#rules").press_sequentially(typed)
        assert (page.input_value("#rules"), page.locator("select").count()) == (typed, 0)
        assert verdict(page, part) == "correct"
    page.get_by_role("button").click()
    assert (page.input_value("#rules"), page.locator("select").count()) == ("", 1)


def test_markup_in_a_table_stays_text(open_builder):
    markup = "'><img src=x>"
    (part,) = pinned("tree", table={**SMALL, "rows": [[markup, "yes"], ["rain", "no"]]}).parts
    page = open_builder(part)
    page.locator("select").select_option(label="Split by sky")
    assert page.locator("img").count() == 0
    assert f"sky = {markup}" in page.inner_text(".tree-builder")
