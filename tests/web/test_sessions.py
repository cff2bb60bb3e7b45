"""Signing in and out, replacing a link, and the language that a browser chose."""

import re
import shutil
from copy import copy

import pytest
from flask import Flask
from playwright.sync_api import expect

from grader.course.course import Course
from tests.courses import SmallCourse, make_course
from tests.released.test_released import RELEASES
from tests.web.browsing import check, follow, press
from tests.web.sites import Visitor, serving


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with serving(make_course(tmp_path_factory.mktemp("sessions")), "--jobs", 1) as site:
        yield site


def copy_of(visitor):
    """Another browser with the cookies that this one has now."""
    other = Visitor(visitor.address)
    other.csrf = visitor.csrf
    for cookie in visitor.cookies:
        other.cookies.set_cookie(copy(cookie))
    return other


@pytest.mark.parametrize(("who", "path"), [("student", "/sets"), ("instructor", "/instructor")])
def test_signing_out_ends_a_copied_cookie_and_no_other_device(site, who, path):
    lab, phone = getattr(site, who)(), getattr(site, who)()
    copied = copy_of(lab)
    assert copied.get(path).status == 200
    assert "history" in lab.post("/leave").text
    assert [each.get(path).status for each in (lab, copied, phone)] == [401, 401, 200]


def test_opening_another_persons_link_ends_the_session_before(site):
    lab = site.student()
    copied = copy_of(lab)
    assert "Student 002" in lab.get(site.link("002")).text
    assert copied.get("/sets").status == 401
    assert lab.post("/practice/gini/1", {"solution": ""}).status == 400  # the first one's form


def test_a_students_cookie_from_version_0_1_works_until_they_sign_out_anywhere(tmp_path):
    folder = shutil.copytree(RELEASES[0] / "course", tmp_path / "course")
    with serving(SmallCourse(folder, tmp_path, []), "--jobs", 1) as site, Course(folder) as course:
        old_site = Flask(__name__)
        old_site.secret_key = f"{course.seed('sessions'):032x}"
        signer = old_site.session_interface.get_signing_serializer(old_site)

        def status(key, counter=0):
            name = f"treegrade-{course.seed('cookie') % 16**8:08x}"
            cookie = {"Cookie": f"{name}={signer.dumps({'holder': (key, counter)})}"}
            return site.nobody().get("/waiting", cookie).status

        assert status(1) == status(2, counter=1) == 200
        reissued, revoked, instructor = status(2), status(5, counter=1), status(0)
        assert reissued == revoked == instructor == 401
        site.student("001").post("/leave")
        assert [status(1), status(2, counter=1)] == [401, 200]
        site.course.run("roster", "revoke", "002")
        assert status(2, counter=1) == 401


def test_a_new_link_survives_a_lost_reply_and_a_form_sent_twice(site):
    old, own = site.link(), site.student()
    form, copied = own.get("/link"), copy_of(own)
    assert old not in form.text
    fields = {field["name"]: field["value"] for field in form.html.select("main input")}
    copy_of(own).post("/link", fields)  # `own` never gets the reply
    new = site.link()
    assert new != old
    for _again in range(2):
        assert new in own.post("/link", fields).text
    assert copied.get("/link").status == copied.post("/link").status == 401
    own.post("/leave")
    own.get(new)
    assert new not in own.get("/link").text


def test_a_student_replaces_their_link(site, visit):
    old, lab, classmate = site.link(), site.student(), site.student("002")
    page = visit(old)
    follow(page, "Replace your link")
    press(page, "Replace my link")
    page.reload()
    expect(page.locator(".own-link")).to_have_text(site.link())
    check(page)
    assert site.nobody().get(old).status == lab.api("/api/sets").status == 401
    others = lab, classmate, site.student()
    assert [each.get("/sets").status for each in others] == [401, 200, 200]


def test_the_language_and_the_page_survive_a_switch_a_sign_out_and_a_sign_in(site, visit):
    page = visit(site.address)
    follow(page, "Português")
    page.goto(site.link())
    follow(page, "Prática")
    check(page)
    follow(page, "Código: gini_binario")
    problem = page.url
    follow(page, "English")
    assert page.url == f"{problem}&lang=en"
    follow(page, re.compile("^Skip$"))
    assert "/practice/code/gini_binario/" in page.url

    page.goto(problem := f"{site.address}/practice/gini/5?within=gini")
    press(page, "Check")  # with no answer, so this page is the reply to a POST
    follow(page, "Português")
    assert page.url == f"{problem}&lang=pt-BR"
    page.request.get(f"{site.address}/numeral?text=1&lang=en")  # as from a tab left open

    other_tab = page.context.new_page()
    other_tab.goto(site.address)
    press(other_tab, "Sair")
    expect(other_tab.locator("h1")).to_have_text("Boas-vindas")
    other_tab.goto(problem)
    other_tab.request.get(f"{site.address}/waiting")
    other_tab.goto(site.link())
    assert other_tab.url == problem
    press(page, "Ver a resolução")  # a form from before the sign-out
    expect(page.locator(".solution")).to_be_visible()


def test_signing_in_after_a_refused_form_leads_to_its_page_if_that_is_theirs(site):
    for link, path in (site.link(), "/sets/hw1/items/q1"), (site.instructor_link, "/instructor"):
        visitor = site.nobody()
        assert visitor.post("/sets/hw1/items/q1").status == 401
        assert visitor.get(link).url == site.address + path


def test_a_form_with_no_page_of_its_own_switches_language_on_the_first_page(site):
    refused = site.nobody().post("/leave")
    assert refused.html.find("a", hreflang="pt-BR")["href"] == "/?lang=pt-BR"
