"""`submit --link`, and the API under it."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from grader.web.addresses import ENTRANCE
from tests.commands import run, run_json
from tests.courses import CODE, ENTROPY, GAIN, RIGHT, UNWEIGHTED, make_course, write
from tests.web.sites import serving


def test_it_waits_for_the_marks_and_prints_what_submit_prints_in_a_course(start, tmp_path):
    site = start(GAIN + CODE, lang="pt-BR")
    files = write(tmp_path / "answers.txt", UNWEIGHTED), write(tmp_path / "solução.py", ENTROPY)
    sending = "submit", "hw1", *files
    result = run_json(*sending, "--link", site.link())
    assert result["points"] == 5
    assert result == site.course.json(*sending, "--student", "002") | {"student": "001"}
    again = run(*sending, "--link", f" <{site.link()}> ")
    assert again.stdout == site.course.run(*sending, "--student", "003").stdout
    assert "nenhuma tentativa" in again.stderr
    assert site.course.standing() == (5, 1, False)


def test_each_refusal_says_why_and_spends_nothing(start, tmp_path):
    site = start()
    own = site.link()

    def refusal(sheet, link=own, set="hw1"):
        path = write(tmp_path / "answers.txt", sheet)
        return run("submit", set, path, "--link", link, "--lang", "en", status=1).stderr

    assert "not a number" in refusal("[q1]\ngain = lots\n")
    assert "student = 002" in refusal("student = 002\n" + RIGHT)
    assert "Open now: hw1" in refusal(RIGHT, set="hw9")
    assert "does not work" in refusal(RIGHT, f"<{own[:-1]}>.")
    assert "not a personal link" in refusal(RIGHT, site.address)
    assert "for students" in refusal(RIGHT, site.instructor_link)
    assert site.course.count("attempts") == 0


def test_a_server_that_is_down_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("grader.web.client.SEND_PATIENCE", 0)
    with serving(make_course(tmp_path)) as site:
        link = site.link()
    said = run("submit", "hw1", write(tmp_path / "a.txt", RIGHT), "--link", link, status=1).stderr
    assert f"{site.address} did not take the attempt" in said
    assert link not in said


def test_a_slow_failure_uses_up_the_patience_as_many_quick_ones_would(tmp_path, monkeypatch):
    clock, requests = [0], []

    class SlowProxy(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(self.rfile.read(int(self.headers["Content-Length"])))
            clock[0] += 60
            self.send_error(504)

    monkeypatch.setattr("grader.web.client.time", SimpleNamespace(monotonic=lambda: clock[0]))
    with HTTPServer(("127.0.0.1", 0), SlowProxy) as server:
        threading.Thread(target=server.serve_forever).start()
        link = f"http://127.0.0.1:{server.server_port}{ENTRANCE}abc"
        try:
            said = run("submit", "hw1", write(tmp_path / "a.txt", RIGHT), "--link", link, status=1)
        finally:
            server.shutdown()
    assert ("HTTP 504" in said.stderr, len(requests)) == (True, 1)


@pytest.mark.parametrize(
    "options", [[], ["--link", "x", "--student", "1"], ["--link", "x", "--at", "2027"]]
)
def test_a_student_cannot_name_another_or_a_time(options):
    assert "either --link" in run("submit", "hw1", "a.txt", *options, status=2).stderr


def test_the_api_lists_sets_and_problems(start):
    site = start("attempts = 3\ndue = 2099-01-01T12:00:00Z\n" + GAIN)
    student = site.student()
    assert student.api("/api/sets/hw1").json == site.course.json("show", "hw1", "--student", "001")
    assert student.api("/api/sets/hw1/attempts", {"answers.txt": RIGHT}).status == 200
    (row,) = student.api("/api/sets").json
    assert (row["points"], row["attempts_left"]) == (5, {"q1": 2})
    assert row["due"] == "2099-01-01T12:00:00+00:00"
