"""Who may reach what, through every route of the real server."""

import csv
import io
from urllib.parse import urlsplit

import pytest

from grader.course.autograding.background import BackgroundMarker
from grader.course.autograding.executors import JobRunner
from grader.course.course import Course
from grader.web.app import course_app
from grader.web.limits import READS_A_MINUTE, SENDS_A_MINUTE, UPLOAD_BYTES
from tests.courses import CODE, GAIN, RIGHT, make_course
from tests.web.sites import WRITTEN, Visitor, fields, serving

PRIVATE = "only-the-owner-wrote-this"
SET = "/instructor/sets/hw1"

# The status for nobody, another student, the owner, the instructor, the owner's assistant and
# another section's assistant, after any redirect. A row of four is refused to both assistants.
EVERYONE = 200, 200, 200, 200, 200, 200
STUDENTS = 401, 200, 200, 403
STAFF = 401, 403, 403, 200
ASSISTANTS = *STAFF, 200, 200
OWN_ASSISTANT = *STAFF, 200, 404
ROUTES = {
    "GET /": EVERYONE,
    "GET /static/site.css": EVERYONE,
    "GET /style.css": EVERYONE,
    "GET /enter/1-00000000000000000000000000000000": (401,) * 6,
    "GET /images/0/tree.png": (401, 404, 404, 404, 404, 404),
    "GET /sets": STUDENTS,
    "GET /sets/hw1": STUDENTS,
    "GET /sets/hw1/attempts/1": (401, 404, 200, 403),
    "GET /sets/hw1/notebook": (401, 404, 404, 403),
    "GET /sets/hw1/items/w": STUDENTS,
    "POST /sets/hw1/items/q1": STUDENTS,
    "PUT /sets/hw1/items/q1/draft": STUDENTS,
    "POST /sets/hw1/start": STUDENTS,
    "POST /sets/hw1/finish": STUDENTS,
    "GET /sets/hw1/clock": STUDENTS,
    "POST /api/sets/hw1/start": STUDENTS,
    "GET /numeral?text=1": STUDENTS,
    "GET /waiting": STUDENTS,
    "GET /lessons": (401, *EVERYONE[1:]),
    "GET /lessons/3.7": (401, *EVERYONE[1:]),
    "GET /practice": STUDENTS,
    "GET /practice/next": STUDENTS,
    "GET /practice/gain/1": STUDENTS,
    "POST /practice/gain/1": STUDENTS,
    "GET /quiz": STUDENTS,
    "GET /quiz/1": STUDENTS,
    "GET /quiz/1/1": STUDENTS,
    "POST /quiz/1/1": STUDENTS,
    "GET /api/sets": STUDENTS,
    "GET /api/sets/hw1": STUDENTS,
    "GET /api/sets/hw1/result?answer=w:1": STUDENTS,
    "POST /api/sets/hw1/attempts": STUDENTS,
    "GET /final": (401, 404, 404, 403),
    "GET /instructor/final": ASSISTANTS,
    "POST /instructor/final": (401, 403, 403, 422, 422, 422),
    f"GET {SET}/points": STAFF,
    f"POST {SET}/points": (401, 403, 403, 422),
    f"GET {SET}/live": ASSISTANTS,
    f"POST {SET}/live": (401, 403, 403, 422, 422, 404),
    f"GET {SET}/teams": ASSISTANTS,
    f"POST {SET}/teams": (401, 403, 403, 422),
    "GET /instructor": ASSISTANTS,
    f"GET {SET}": ASSISTANTS,
    f"GET {SET}/report": ASSISTANTS,
    f"GET {SET}/review": ASSISTANTS,
    f"GET {SET}/exports": ASSISTANTS,
    f"POST {SET}/exports": ASSISTANTS,
    f"GET {SET}/students/1": OWN_ASSISTANT,
    f"GET {SET}/students/1/attempts/1/files/0": OWN_ASSISTANT,
    f"POST {SET}/students/1/items/q1/override": STAFF,
    f"POST {SET}/students/1/extension": OWN_ASSISTANT,
    f"GET {SET}/extensions": ASSISTANTS,
    f"POST {SET}/extensions": OWN_ASSISTANT,
    f"POST {SET}/proposals": STAFF,
    "GET /instructor/roster": STAFF,
    "POST /instructor/roster": (401, 403, 403, 422),
    f"GET {SET}/upload": STAFF,
    f"POST {SET}/upload": (401, 403, 403, 422),
    f"GET {SET}/scans": ASSISTANTS,
    f"POST {SET}/scans": ASSISTANTS,
    f"GET {SET}/scans/sheet": ASSISTANTS,
    f"POST {SET}/scans/sheet": ASSISTANTS,
    f"GET {SET}/scans/upload": STAFF,
    f"POST {SET}/scans/upload": (401, 403, 403, 422),
    "GET /scans/0/page/1": (401, 404, 404, 404, 404, 404),
    f"GET {SET}/downloads": ASSISTANTS,
    f"POST {SET}/feedback": ASSISTANTS,
    f"GET {SET}/tasks/0": (401, 403, 403, 404, 404, 404),
    f"GET {SET}/tasks/0/file": (401, 403, 403, 404, 404, 404),
    f"POST {SET}/tasks/0": (401, 403, 403, 404),
    f"GET {SET}/imports": STAFF,
    f"POST {SET}/imports/1": (401, 403, 403, 422),
    f"POST {SET}/students/1/attempts/1": STAFF,
    f"POST {SET}/marks": ASSISTANTS,
    f"POST {SET}/release": STAFF,
    f"POST {SET}/handouts": STAFF,
    "GET /lti/keys": EVERYONE,
    "GET /lti/login": (400,) * 6,
    "POST /lti/login": (400,) * 6,
    "POST /lti/launch": (403,) * 6,
    "GET /lti/enter": (403,) * 6,
    "GET /lti/register": (403,) * 6,
    "GET /instructor/lms": STAFF,
    "POST /instructor/lms": (401, 403, 403, 400),
    "GET /link": STUDENTS,
    "POST /link": STUDENTS,
    "POST /leave": (400, 200, 200, 200, 200, 200),
}
FORM = fields(RIGHT) | {"solution": "", "points": "1", "reason": "r", "until": "2099-02-01T00:00"}
FORM |= {"student": "1", "proposal": "1"}


def ask(visitor, route):
    method, path = route.split()
    if path.startswith("/api/"):
        return visitor.api(path, {"answers.txt": RIGHT} if method == "POST" else None)
    return visitor.get(path) if method == "GET" else visitor.post(path, FORM, method=method)


def test_the_table_of_routes_leaves_none_out(tmp_path):
    with (
        Course(make_course(tmp_path).folder) as course,
        BackgroundMarker(JobRunner(confined=False), course.limits) as pool,
    ):
        rules = course_app(course, pool, "en").url_map
    asked = [(method, urlsplit(path).path) for method, path in map(str.split, ROUTES)]
    assert {(rules.bind("").match(path, method)[0], method) for method, path in asked} == {
        (rule.endpoint, method)
        for rule in rules.iter_rules()
        for method in rule.methods & {"GET", "POST", "PUT"}
    }


def test_every_route_under_every_role(start):
    site = start("due = 2099-01-01\n" + GAIN + WRITTEN)
    visitors = [site.nobody(), site.student("002"), site.student("001"), site.instructor()]
    site.sections(A=["001"], B=["002", "003"])
    visitors += [site.staff("Assistant A", "A"), site.staff("Assistant B", "B")]
    assert PRIVATE in visitors[2].post("/sets/hw1/items/w", {"part-answer": PRIVATE}).text
    for route, statuses in ROUTES.items():
        replies = [ask(visitor, route) for visitor in visitors]
        assert tuple(reply.status for reply in replies) == (*statuses, 403, 403)[:6], route
        for reply in *replies[:2], replies[5]:
            assert PRIVATE.encode() not in reply.body, route
            assert b"Student 001" not in reply.body, route
        for visitor, reply in zip(visitors, replies, strict=True):
            visitor.finished(reply)
            assert "default-src 'none'" in reply.headers["Content-Security-Policy"], route
            assert reply.headers["Referrer-Policy"] == "no-referrer", route
    counts = {"overrides": 1, "extensions": 2, "proposals": 1, "releases": 1}
    assert {table: site.course.count(table) for table in counts} == counts
    assert "Traceback" not in site.log.read_text()


def test_a_form_without_its_token_changes_nothing(start):
    site = start("due = 2099-01-01\n" + GAIN)
    student, instructor = site.student(), site.instructor()
    student.csrf, instructor.csrf = site.student("002").csrf, ""
    for route in ROUTES:
        if route.startswith(("POST", "PUT")) and not ("/api/" in route or "/lti/" in route):
            assert ask(instructor if "/instructor" in route else student, route).status == 400, (
                route
            )
    # The API takes no cookie, so another site cannot have a browser post to it.
    assert student.post("/api/sets/hw1/attempts", files={"answers.txt": RIGHT}).status == 401
    assert site.course.count("attempts") == site.course.count("overrides") == 0


def test_an_unopened_set_is_as_good_as_missing(start):
    site = start('title = "Surprise"\nopens = 2099-01-01\n' + GAIN)
    student = site.student()
    for route in ROUTES:
        if "hw1" in route and SET not in route:
            assert ask(student, route).status == 404, route
    assert "Surprise" not in student.get("/sets").text
    assert student.api("/api/sets").json == []


def test_no_key_is_shown_before_release_and_every_one_after(start):
    site = start(GAIN + CODE + WRITTEN)
    student = site.student()
    student.post("/sets/hw1/items/q1", {"part-gain": "0,5"})
    paths = ["/sets/hw1/items/q1", "/sets/hw1/attempts/1", "/api/sets/hw1", "/api/sets/hw1/result"]

    def shown():
        return [b"0.048" in ask(student, f"GET {path}").body for path in paths] + [
            "math.log2" in student.get("/sets/hw1/items/c1").text,
            "Model answer" in student.get("/sets/hw1/items/w").text,
            student.get("/practice/review/pure-node/1").status == 200,
            student.get("/practice/code/entropy/1").status == 200,
            "math.log2" in student.post("/practice/code/information_gain/1", FORM).text,
        ]

    assert not any(shown())
    site.course.run("release", "hw1")
    assert all(shown())


def test_links_stay_the_same_until_revoked_or_reissued(start):
    site = start()
    course, link, student = site.course, site.link(), site.student()
    assert site.link() == link != site.link("002")
    assert student.get(link).url == f"{site.address}/sets"

    course.run("roster", "revoke", "001")
    assert student.get("/sets").status == student.api("/api/sets").status == 401
    listed = course.json("roster", "links", "--base-url", site.address)
    assert [row["student"] for row in listed] == ["002", "003"]

    course.run("roster", "links", "--base-url", site.address, "--student", "001", "--reissue")
    assert site.nobody().get(link).status == student.get("/sets").status == 401
    assert site.student().get("/sets").status == 200

    instructor, own = site.instructor(), ("roster", "links", "--base-url", site.address)
    assert course.run(*own, "--instructor").stdout.strip() == site.instructor_link
    fresh = course.run(*own, "--instructor", "--reissue").stdout.strip()
    assert instructor.get("/instructor").status == 401
    assert Visitor(site.address, fresh).get("/instructor").status == 200


def test_a_link_works_with_the_punctuation_of_a_message_and_a_lost_cookie_is_explained(start):
    site = start()
    link = site.link()
    for end in ".", "/", ")", "%20":
        student = Visitor(site.address, link + end)
        assert student.get("/sets").status == 200, end
    student.cookies.clear()
    assert "nothing was sent" in student.post("/sets/hw1/items/q1", fields(RIGHT)).text


def test_no_token_is_stored_or_logged(start):
    site = start()
    student = site.student()
    student.post(site.link())
    student.get(site.link() + "/more")
    stored = b"".join(path.read_bytes() for path in site.course.folder.glob("course.db*"))
    assert student.token[-32:].encode() not in stored + site.log.read_bytes()


def test_links_come_as_a_table_for_a_mail_merge(tmp_path):
    course = make_course(tmp_path)
    args = "roster", "links", "--base-url", "https://trees.example.edu/"
    rows = list(csv.DictReader(io.StringIO(course.run(*args, "--format", "csv").stdout)))
    assert [row["url"] for row in rows] == [row["url"] for row in course.json(*args)]
    assert rows[0]["email"] == "s001@example.edu"
    assert rows[0]["url"].startswith("https://trees.example.edu/enter/")
    assert "not a site's address" in course.run(*args[:3], "trees.example.edu", status=1).stderr


@pytest.mark.parametrize("public", ["", "https://trees.example.edu/ml"])
def test_the_cookie_is_safe_and_behind_a_proxy_keeps_to_its_path(tmp_path, public):
    course = make_course(tmp_path)
    with serving(course, *["--public-url", public] * bool(public)) as site:
        visitor, path = site.nobody(), urlsplit(public).path
        reply = visitor.get(site.link())
    (cookie,) = visitor.cookies
    assert (cookie.secure, cookie.path) == (bool(public), path or "/")
    assert cookie.has_nonstandard_attr("HttpOnly")
    assert cookie.get_nonstandard_attr("SameSite") == "Lax"
    assert reply.html.find("link", rel="stylesheet")["href"] == f"{path}/style.css"
    assert site.instructor_link.startswith(public or site.address)


def test_an_upload_past_the_limit_is_refused_and_spends_nothing(start):
    site = start(CODE)
    student, big = site.student(), {"solution.py": b"#" * UPLOAD_BYTES}
    for reply in (
        student.post("/sets/hw1/items/c1", files=big),
        student.api("/api/sets/hw1/attempts", big),
    ):
        assert reply.status == 413
        assert "the limit is 10 MB" in reply.text
    assert site.course.count("attempts") == 0


@pytest.mark.parametrize(
    ("route", "limit"), [("POST /quiz/1/1", SENDS_A_MINUTE), ("GET /waiting", READS_A_MINUTE)]
)
def test_one_students_rate_is_limited_and_a_classmate_at_that_address_is_not(start, route, limit):
    site = start()
    hasty = site.student()
    replies = [ask(hasty, route) for _ in range(limit + 1)]
    assert (replies[limit - 3].status, replies[-1].status) == (200, 429)
    assert 0 < int(replies[-1].headers["Retry-After"]) <= 60
    assert f"the limit is {limit} a minute" in replies[-1].text
    assert ask(site.student("002"), route).status == 200
