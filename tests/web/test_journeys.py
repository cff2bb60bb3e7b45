"""A student and an instructor in Chromium, on a phone's screen. axe checks each page on the way."""

from playwright.sync_api import expect

from tests.courses import CODE, ENTROPY, GAIN, UNWEIGHTED, write
from tests.problems import LIBRARY
from tests.web.browsing import check, follow, press
from tests.web.sites import WRITTEN

TREE = """
[[item]]
id = "t"
kind = "tree"
data.table = { columns = ["sky", "play"], rows = [["sun", "yes"], ["rain", "no"], ["sun", "yes"]] }
"""


def test_every_class_of_a_table_of_splits_is_in_view_on_a_phone(start, visit):
    site = start(lang="pt-BR")
    page = visit(site.link())
    for seed in range(8):
        page.goto(f"{site.address}/practice/criteria/{seed}")
        hidden = page.locator(".scroll").evaluate("box => box.scrollWidth - box.clientWidth")
        assert hidden == 0, seed


def test_a_student_works_a_gain_in_portuguese(start, visit):
    site = start('title = "Lista 1"\nattempts = 3\ndue = 2099-01-01\n' + GAIN, lang="pt-BR")
    page = visit(site.link())
    check(page)
    follow(page, "Lista 1")
    follow(page, "O ganho de uma divisão")
    numbers, echoes = page.locator(".numeric input"), page.locator(".numeric .echo")
    numbers.first.fill("H = 0,5 + 0,2² + 2/5")
    expect(echoes.first).to_have_text("Lido como 0,94")
    for text in ("0.811", "1", "0,906", "0,0,35"):
        page.keyboard.press("Enter")
        page.keyboard.type(text)
    expect(echoes.last).to_contain_text("no máximo uma vírgula")
    check(page)

    page.reload()
    expect(numbers.nth(3)).to_have_value("0,906")
    assert site.course.count("attempts") == 0
    numbers.last.fill("0,035")
    press(page, "Enviar")
    expect(page.locator(".feedback")).to_contain_text("não ponderou")
    expect(page.locator(".actions")).to_contain_text("Restam 2 tentativas")
    check(page)

    site.course.run("release", "hw1")
    page.reload()
    expect(page.locator(".solution")).to_be_visible()
    check(page)
    follow(page, "Voltar para a lista")
    check(page)
    follow(page, "Envio 1")
    check(page)
    assert site.course.standing() == (4, 1, False)


def test_a_draft_is_its_students_alone_and_goes_when_they_sign_out(start, visit):
    site = start()
    page, problem = visit(site.link()), f"{site.address}/sets/hw1/items/q1"
    page.goto(problem)
    page.locator(".numeric input").first.fill("0,5")
    for student, draft in ("002", ""), ("001", "0,5"):
        page.goto(site.link(student))
        page.goto(problem)
        expect(page.locator(".numeric input").first).to_have_value(draft)
    press(page, "Sign out")
    assert page.evaluate("localStorage.length") == 0
    check(page)
    page.goto(problem)
    expect(page.get_by_role("alert")).to_contain_text("personal link")
    check(page)


def test_a_student_checks_code_for_free_and_the_page_shows_its_marks_when_done(start, visit):
    site = start(CODE)
    page = visit(site.link())
    page.goto(f"{site.address}/sets/hw1/items/c1")
    editor = page.get_by_label("Write or paste your code")
    editor.fill("")
    editor.press_sequentially("def entropy(counts):\nwhile True:\npass")
    press(page, "Check for free")
    expect(page.locator("#check")).to_contain_text("Running your code")
    expect(page.locator("#check .mark.wrong")).to_be_visible()
    expect(editor).to_have_value("def entropy(counts):\n    while True:\n        pass")
    check(page)

    page.get_by_label("Or choose").set_input_files(write(site.course.scratch / "a.py", ENTROPY))
    press(page, "Send")
    expect(page.locator(".feedback .mark.correct")).to_be_visible()
    expect(editor).to_have_value(ENTROPY)
    assert site.course.standing() == (1, 1, False)


def test_a_tree_is_built_by_keyboard_or_typed_without_javascript_for_the_same_marks(start, visit):
    site = start(TREE)
    page, problem = visit(site.link()), f"{site.address}/sets/hw1/items/t"
    page.goto(problem)
    nodes = page.locator(".tree-builder select")
    nodes.first.press("ArrowDown")
    page.get_by_role("button", name="Send").click()
    expect(nodes.nth(1)).to_be_focused()
    expect(nodes.nth(1)).to_be_in_viewport()
    assert "unfinished" in nodes.nth(1).evaluate("select => select.validationMessage")
    for place in (1, 2):
        branch = nodes.nth(place).get_attribute("aria-label")
        nodes.nth(place).select_option(
            label=f"Leaf that predicts {'yes' if 'sun' in branch else 'no'}"
        )
    page.goto(problem)
    expect(nodes).to_have_count(3)
    check(page)
    press(page, "Send")
    check(page)

    plain = visit(site.link("002"), java_script_enabled=False)
    plain.goto(problem)
    expect(plain.locator(".tree-builder")).to_be_hidden()
    plain.locator("textarea").fill(page.locator("textarea").input_value())
    press(plain, "Send")
    assert site.course.standing("001") == site.course.standing("002") == (1, 1, False)


def test_every_kind_is_accessible_with_its_form_and_its_solution(start, visit):
    kinds = [kind for kind in LIBRARY.kinds if kind != "code"]
    items = "".join(f'[[item]]\nid = "{kind}"\nkind = "{kind}"\n' for kind in kinds)
    site = start("release = 2020-01-01\ndue = 2099-01-01\n" + items, lang="pt-BR")
    page = visit(site.link())
    for kind in kinds:
        page.goto(f"{site.address}/sets/hw1/items/{kind}")
        check(page)


def test_a_student_takes_the_quiz_and_practises(start, visit):
    page = visit(start().link())
    follow(page, "Self-test")
    for onward in ["Next question"] * 4 + ["See how you did"]:
        for place, select in enumerate(page.locator("select").all(), start=1):
            select.select_option(index=place)
        for pick in page.locator(".pick").all()[:1]:
            pick.tap()
        for number in page.locator(".numeric input").all():
            number.fill("1")
        press(page, "Check")
        expect(page.locator(".solution")).to_contain_text("Model answer")
        follow(page, onward)
    expect(page.locator(".score")).to_contain_text("/ 5")
    check(page)
    follow(page, "Your progress")
    check(page)
    follow(page, "Gini impurity")
    check(page)


def test_an_instructor_reviews_overrides_extends_exports_and_releases(start, visit):
    site = start('title = "Set 1"\ndue = 2020-01-01\nrelease = 2099-01-01\n' + GAIN + WRITTEN)
    site.course.submit(f"{UNWEIGHTED}[w]\nanswer =\nIt has one class.\n")
    page = visit(site.instructor_link)
    check(page)
    follow(page, "Set 1")
    check(page)

    follow(page, "Student 001")
    page.get_by_text("Give more time").click()
    page.get_by_label("Until").fill("2098-01-01T12:00")
    press(page, "Extend")
    page.get_by_text("Override q1").click()
    form = page.locator("#item-q1 form")
    form.get_by_label("Points").fill("4,5")
    form.get_by_label("Private reason").fill("Right on paper")
    check(page)
    press(page, "Set the points")

    follow(page, "Written answers")
    page.get_by_label("50%").check()
    check(page)
    press(page, "Save these marks")
    expect(page.locator("main")).to_contain_text("No written answer awaits")
    follow(page, "Class report")
    check(page)

    follow(page, "Exports")
    page.get_by_label("CSV").check()
    check(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert (
        "001,Student 001,s001@example.edu,4.5,0.5,5,6,graded" in download.value.path().read_text()
    )

    follow(page, "Gradebook")
    page.get_by_text("Release the solutions").click()
    press(page, "Release now")
    assert "Worked solution" in site.student().get("/sets/hw1/items/q1").text
