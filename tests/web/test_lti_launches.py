"""Registration and launches, between the real site and a stand-in LMS."""

import json
import shutil
import time
import zipfile
from urllib.parse import urlencode

import jwt
import pytest
from playwright.sync_api import expect

from grader.course.course import Course
from grader.course.lti.platforms import tool_key
from tests.commands import run
from tests.courses import RIGHT, make_course, wait_for
from tests.web.browsing import check, press
from tests.web.lms import CLAIM, GRADES, LINKING, ROLE, TOOL, learner, running_lms, teacher
from tests.web.sites import fields, serving


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("lti"), students=6)
    course.configure('lti_sections = { 12 = "A", 13 = "B" }')
    with serving(course, "--jobs", 1) as site:
        yield site
    assert "Traceback" not in site.log.read_text()


@pytest.fixture
def stranger(site):
    """An LMS that is not registered yet."""
    with running_lms() as lms:
        lms.tool = site.address
        yield lms
        for each in site.course.json("lti", "status"):
            site.course.run("lti", "remove", each["client_id"])


@pytest.fixture
def lms(site, stranger):
    stranger.add_to(site, "--context", "7")
    return stranger


def status(site, *options):
    (only,) = site.course.json("lti", "status", *options)
    return only


def signed_in_as(visitor):
    name = visitor.get("/").html.select_one("[data-leave] span")
    return name and name.text


def invitation(site, lms, token="granted"):
    address = site.course.run("lti", "invite", "--base-url", site.address).stdout.strip()
    query = {"openid_configuration": f"{lms.address}/settings", "registration_token": token}
    return f"{address}&{urlencode(query)}"


def refuses_frame(page, lms):
    with page.expect_event("requestfailed") as failed:
        page.goto(lms.framing(f"{lms.tool}/"))
    assert failed.value.failure == "net::ERR_BLOCKED_BY_RESPONSE"


def test_a_student_lands_on_the_set_in_the_lmss_language(lms):
    reply, visitor = lms.launch(learner(1, locale="pt_br"))
    assert (reply.status, reply.html.html["lang"]) == (200, "pt-BR")
    assert "/sets/hw1" in reply.url
    assert visitor.get("/sets").html.html["lang"] == "pt-BR"
    assert signed_in_as(visitor) == "Student 001"
    assert visitor.get("/instructor").status == 403
    assert not [cookie for cookie in visitor.cookies if "-lti-" in cookie.name]
    assert "/sets?" in lms.launch(learner(1), custom={"set": ""})[0].url


def test_a_session_from_the_lms_cannot_make_a_personal_link(site, lms):
    link, (reply, visitor) = site.link(), lms.launch(learner(1))
    assert "Replace your link" not in reply.text
    for refused in visitor.get("/link"), visitor.post("/link"):
        assert (refused.status, "no personal link" in refused.text) == (403, True)
    assert site.link() == link
    left = visitor.post("/leave").text
    assert ("in the LMS again" in left, "history" in left) == (True, False)
    assert "Replace your link" in visitor.get(link).text
    assert visitor.get("/link").status == 200


def test_a_token_that_is_forged_stale_or_misdirected_is_refused(lms):
    long_ago = int(time.time()) - 3600
    cases = [
        ("signature", {}, lambda claims: lms.sign(claims, "second")),
        ("signature", {}, lambda claims: jwt.encode(claims, None, "none")),
        ("signature", {}, lambda claims: jwt.encode(claims, "k" * 32, "HS256", {"kid": "first"})),
        ("cannot be read", {}, lambda claims: "not.a.token"),
        ("another tool", {"aud": "other"}, None),
        ("another tool", {"aud": [lms.client_id, "other"]}, None),
        ("another tool", {"azp": "other"}, None),
        ("another LMS", {"iss": "https://other.example"}, None),
        ("deployment", {f"{CLAIM}deployment_id": "2"}, None),
        ("expired", {"iat": long_ago, "exp": long_ago + 60}, None),
        ("another sign-in", {"nonce": lms.begin()[2]}, None),
        ("incomplete", {"sub": ""}, None),
        ("incomplete", {"exp": None}, None),
        ("incomplete", {f"{CLAIM}version": "1.1"}, None),
        ("incomplete", {f"{CLAIM}context": None}, None),
        ("cannot be an address", {GRADES: {"lineitem": "file:///scores"}}, None),
    ]
    for words, changes, sign in cases:
        reply, visitor = lms.launch(learner(1), changes, sign)
        assert (reply.status, words in reply.text) == (403, True), (changes, reply.text)
        assert signed_in_as(visitor) is None


def test_a_launch_works_once_and_only_in_the_browser_that_began_it(site, lms):
    visitor, state, nonce = lms.begin()
    form = {"state": state, "id_token": lms.sign(lms.claims(learner(1)) | {"nonce": nonce})}
    thief, (cookie,) = lms.begin()[0], visitor.cookies
    for who, sent in (thief, form), (visitor, form | {"state": f"x{state}"}):
        assert "did not start in this browser" in who.post("/lti/launch", sent).text
    assert "did not start" in visitor.get(f"/lti/enter?state={state}").text
    assert visitor.post("/lti/launch", form).status == 200
    thief.cookies.set_cookie(cookie)
    assert "already used" in thief.post("/lti/launch", form).text
    assert signed_in_as(thief) is None
    unknown = site.nobody().post("/lti/login", {"iss": "https://other.example", "login_hint": "1"})
    assert (unknown.status, "not registered" in unknown.text) == (400, True)


def test_the_platform_may_change_its_key(lms):
    assert lms.launch(learner(1))[0].status == 200
    lms.key_name = "second"
    assert lms.launch(learner(1))[0].status == 200
    assert lms.launch(learner(1), sign=lambda claims: lms.sign(claims, "first"))[0].status == 403


def test_only_the_course_that_our_instructor_confirms_gets_in(site, stranger):
    stranger.add_to(site)
    for who, context in (teacher(8), "8"), (teacher(), "7"), (learner(1), "7"):
        reply, visitor = stranger.launch(who, context=context)
        assert (reply.status, visitor.get("/instructor/lms").status) == (403, 401)
    assert [each["context"] for each in status(site)["unconfirmed"]] == ["8", "7"]
    assert "lti confirm 7" in site.course.run("lti", "status").stdout
    assert "No LMS course" in site.course.run("lti", "confirm", "9", status=1).stderr
    form = {"action": "confirm", "context": "7", "client_id": stranger.client_id}
    assert site.instructor().post("/instructor/lms", form).status == 200
    reply, visitor = stranger.launch(teacher())
    assert "/instructor/sets/hw1" in reply.url
    for options in {}, {"choosing": True}:
        assert "another course" in stranger.launch(teacher(8), context="8", **options)[0].text
    assert "Teacher 8" not in site.course.run("staff", "list").stdout
    site.course.run("lti", "remove", stranger.client_id)
    assert signed_in_as(visitor) is None


def test_roles_become_ours_and_a_launch_never_raises_one(site, lms):
    assistant = ["Instructor", f"{ROLE}/Instructor#TeachingAssistant"]
    site.course.run("staff", "add", "Teacher 3", "--email", "T3@example.edu", "--role", "assistant")
    for who, allowed in (teacher(1), 200), (teacher(2, assistant), 403), (teacher(3), 403):
        reply, visitor = lms.launch(who)
        assert (reply.status, visitor.get("/instructor/lms").status) == (200, allowed)
    dean = teacher(4, ["http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor"])
    assert "Only the students and teachers" in lms.launch(dean)[0].text
    for roles in ["Learner"], assistant, assistant:
        assert "Your role" in lms.launch(teacher(1, roles))[0].text
    assert lms.launch(teacher(1))[0].status == 200
    assert "Only a teacher" in lms.launch(learner(1), choosing=True)[0].text
    assert "Your role" in lms.launch(learner(1, roles=["Instructor"]))[0].text
    site.course.run("staff", "revoke", "t3@example.edu")
    assert "withdrawn" in lms.launch(teacher(3))[0].text
    assert "does not have" in lms.launch(teacher(1), custom={"set": "gone"})[0].text


def test_an_account_stays_with_its_person_and_a_doubt_waits_for_the_instructor(site, lms):
    def name(who):
        return signed_in_as(lms.launch(who)[1])

    first = lms.launch(learner(1, email=None))[1]
    wait_for(lambda: time.sleep(0.3) or status(site)["read_at"])  # it drops unlisted accounts
    assert name(learner(2, user_id="u1")) == "Student 001"
    assert name(learner(2, lis_person_sourcedid="")) == "Student 002"
    assert name(learner(50, name="<b>New</b>")) == "<b>New</b>"
    doubtful = [
        learner(1, user_id="twin"),
        learner(3, email="s004@example.edu"),
        learner(5, lis_person_sourcedid="5", email=None),
        {"user_id": "nameless", "roles": ["Learner"]},
    ]
    assert [name(who) for who in doubtful] == [None] * 4
    listed = status(site)["accounts"]
    assert [(each["doubt"], each["candidates"]) for each in listed] == [
        ("taken", ["001"]),
        ("several", ["003", "004"]),
        ("alike", ["005"]),
        ("unnamed", []),
    ]
    assert "003 or 004" in site.course.run("lti", "status").stdout
    site.course.run("lti", "match", listed[0]["account"], "001")
    site.course.run("lti", "match", listed[3]["account"], "--new")
    instructor, form = site.instructor(), {"action": "match", "account": str(listed[1]["account"])}
    assert instructor.post("/instructor/lms", form | {"who": "nobody"}).status == 422
    assert instructor.post("/instructor/lms", form | {"who": "003"}).status == 200
    assert [name(who) for who in doubtful] == ["Student 001", "Student 003", None, "lms-nameless"]
    assert (signed_in_as(first), name(learner(1))) == (None, None)
    site.course.run("roster", "remove", "050", "--erase")
    assert "s050" not in json.dumps(status(site, "--accounts"))


def test_the_roster_is_read_page_by_page_with_its_sections(site, lms):
    named = [{f"{CLAIM}custom": {"sections": '["Night, 2"]'}}]
    lms.members = [
        *(learner(number) for number in (1, 2, 60)),
        learner(61, message=named, lis_person_sourcedid="../61"),
        learner(62, status="Inactive"),
        learner(63, email="s060@example.edu"),
        teacher(9),
    ]
    lms.launch(learner(1), custom={"groups": "4,12"})
    lms.launch(learner(2), custom={"groups": "12,13"})
    site.course.run("lti", "sync")
    roster = {row["id"]: row["section"] for row in site.course.json("roster", "list")}
    wanted = {"001": "A", "002": None, "060": None, "s061@example.edu": "Night, 2"}
    assert wanted.items() <= roster.items()
    assert not {"062", "063", "t9@example.edu"} & roster.keys()
    assert [each["number"] for each in status(site)["accounts"]] == ["063"]
    assert "Enrolled 0 students" in site.course.run("lti", "sync").stdout
    with running_lms() as other:
        lms.next_page = f"{other.address}/members"
        assert "another site" in site.course.run("lti", "sync", status=1).stdout


def test_a_teacher_whom_the_list_calls_a_learner_is_not_enrolled(site, lms):
    site.course.run("staff", "add", "Teacher 5", "--email", "t5@example.edu", "--role", "assistant")
    lms.members = [teacher(number, ["Learner"]) for number in (5, 6)]
    assert lms.launch(teacher(6))[0].status == 200
    assert "Enrolled 0 students" in site.course.run("lti", "sync").stdout
    assert status(site)["accounts"] == []


def test_a_new_teacher_only_assists_if_the_list_calls_them_a_learner_or_cannot_be_read(site, lms):
    def manages(number):
        reply, visitor = lms.launch(teacher(number))
        assert reply.status == 200
        return visitor.get("/instructor/lms").status == 200

    lms.members = [teacher(7), teacher(8, ["Learner"]), teacher(9)]
    assert not manages(8)  # first, since any launch lets the site read the list and enrol them
    site.course.run("lti", "sync")
    assert [manages(7), manages(8)] == [True, False]
    site.course.run(
        "staff", "add", "Teacher 8", "--email", "t8@example.edu", "--role", "instructor"
    )
    assert manages(8)
    lms.next_page = f"{lms.address}/absent"
    assert [manages(7), manages(9)] == [True, False]


def test_an_invitation_registers_one_platform_which_is_who_it_says(site, stranger):
    address, visitor = invitation(site, stranger), site.nobody()
    assert "unknown, used" in visitor.get(address.replace("invitation=", "invitation=0")).text
    with running_lms() as other:
        for lie in "issuer", "registration_endpoint":
            stranger.configuration = {lie: f"{other.address}/register"}
            assert "speak for another site" in visitor.get(address).text
        assert other.registrations == []
    stranger.configuration = {}
    assert "HTTP 401" in visitor.get(address.replace("granted", "wrong")).text
    assert site.course.json("lti", "status") == stranger.registrations == []
    assert visitor.get(address).status == 200
    assert visitor.get(address).status == 403
    (asked,) = stranger.registrations
    assert asked["redirect_uris"] == [asked[TOOL]["target_link_uri"]]
    assert asked["jwks_uri"] == f"{site.address}/lti/keys"
    assert status(site)["client_id"] == stranger.client_id


@pytest.mark.parametrize(
    ("issuer", "keys"),
    [
        ("http://lms.example", "https://lms.example/keys"),
        ("https://lms.example", "http://localhost/keys"),
        ("https://lms.example", "https://user@lms.example/keys"),
        ("https://lms.example;script-src", "https://lms.example/keys"),
    ],
)
def test_an_unsafe_address_is_not_registered(site, issuer, keys):
    urls = "--auth-url", "https://lms.example/a", "--token-url", "https://lms.example/t"
    options = "--issuer", issuer, "--keys-url", keys, "--client-id", "c", "--deployment", "1"
    assert "https://" in site.course.run("lti", "add", *urls, *options, status=1).stderr
    assert site.course.json("lti", "status") == []


def test_the_key_is_in_a_backup_and_takes_the_secret_to_read(site, lms, tmp_path):
    (public,) = site.nobody().get("/lti/keys").json["keys"]
    assert set(public) == {"kty", "n", "e", "kid", "alg", "use"}
    site.course.run("backup", tmp_path / "all.zip")
    assert "tables/lti_keys.jsonl" in zipfile.ZipFile(tmp_path / "all.zip").namelist()
    run("restore", tmp_path / "all.zip", tmp_path / "new")
    with Course(tmp_path / "new") as course:
        key = tool_key(course)
    assert key.public() == public
    with pytest.raises(TypeError, match="encrypted"):
        type(key)(key.sealed, None)
    (tmp_path / "new" / "secret").write_text("another")
    with Course(tmp_path / "new") as course:
        assert tool_key(course).public()["kid"] != public["kid"]


def test_the_whole_trip_in_another_sites_frame(site, stranger, browser):
    lms = stranger
    with browser.new_context(viewport={"width": 360, "height": 740}) as context:
        page = context.new_page()
        frame = page.frame_locator("iframe")
        refuses_frame(page, lms)

        page.goto(lms.framing(invitation(site, lms)))
        expect(frame.get_by_role("heading")).to_have_text("Registered")
        page.frames[1].wait_for_load_state()
        frame.get_by_role("button", name="Finish").click()
        expect(page).to_have_title("org.imsglobal.lti.close")
        page.goto(lms.page(teacher(), choosing=True))
        expect(frame.get_by_role("alert")).to_contain_text("lti confirm 7")
        page.goto(site.instructor_link)
        page.goto(f"{site.address}/instructor/lms?lang=pt-BR")
        press(page, "Este é o meu curso")

        page.goto(lms.page(teacher(), choosing=True))
        frame.get_by_role("button", name="Choose").first.click()
        expect(frame.get_by_role("heading")).to_have_text("Saved")
        (item,) = lms.chosen[0][f"{LINKING}content_items"]
        assert (item["custom"]["set"], item["lineItem"]["scoreMaximum"]) == ("hw1", 5)
        assert lms.chosen[0][f"{LINKING}data"] == "opaque"

        lms.members = [learner(6), learner(3, email="s004@example.edu")]
        page.goto(lms.page(learner(6, locale="pt_br")))
        frame.locator("a[href*='/items/q1']").first.click()
        for name, text in fields(RIGHT).items():
            frame.locator(f"[name={name}]").fill(text)
        frame.get_by_role("button", name="Enviar").first.click()
        wait_for(lambda: time.sleep(0.1) or lms.gradebook == {("hw1", "u6"): (5, 5)})

        page.goto(f"{site.address}/instructor/lms")  # the frame's session is apart from this one
        expect(page.get_by_role("heading", name="Quem é esta pessoa?")).to_be_visible()
        check(page)
        with running_lms() as other:
            other.tool = site.address
            refuses_frame(page, other)


def test_a_browser_that_blocks_cookies_in_the_frame_is_offered_a_window(lms, browser, tmp_path):
    blocked = {"cookies": {f"*,{lms.address}": {"setting": 2}}}  # every site's, under the LMS
    (tmp_path / "Default").mkdir()
    settings = {"profile": {"content_settings": {"exceptions": blocked}}}
    (tmp_path / "Default" / "Preferences").write_text(json.dumps(settings))
    with browser.browser_type.launch_persistent_context(
        tmp_path, executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
    ) as context:
        page = context.pages[0]
        page.goto(lms.page(learner(1)))
        with context.expect_page() as opened:
            page.frame_locator("iframe").get_by_role("link", name="Open in a new window").click()
        expect(opened.value.locator("[data-leave]")).to_contain_text("Student 001")
        assert "/sets/hw1" in opened.value.url
