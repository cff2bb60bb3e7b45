"""Teams on the real site: the staff's page, and what members share."""

from concurrent.futures import ThreadPoolExecutor

from tests.courses import CODE, ENTROPY, GAIN, RIGHT, UNWEIGHTED
from tests.web.sites import fields

TEAMS, Q1 = "/instructor/sets/hw1/teams", "/sets/hw1/items/q1"


def test_members_share_attempts_and_a_limit_but_not_drafts(start):
    site = start(f"teams = true\nattempts = 2\n{GAIN}{CODE}")
    staff, first, second, third = site.instructor(), *map(site.student, site.course.students)
    assert "you are in none" in first.get("/sets/hw1").text
    refused = staff.post(TEAMS, files={("table", "t.csv"): "id,team\n009,A\n"})
    assert refused.status == 422
    assert "t.csv, row 2" in refused.text
    page = staff.post(TEAMS, files={("table", "t.csv"): "id,team\n001,<b>Oak\n002,<b>Oak\n"})
    assert "<b>Oak Student 001 (001) Student 002 (002)" in page.text
    assert "working alone Student 003" in page.text
    assert "<b>Oak: Student 001, Student 002." in second.get("/sets/hw1").text

    seen = {"revision": second.get(Q1).html.find("input", {"name": "revision"})["value"]}
    second.post(f"{Q1}/draft", seen | {"part-parent": "0,123"}, method="PUT")
    assert b"0,123" not in first.get(Q1).body
    first.post(Q1, fields(UNWEIGHTED))
    stale = second.post(Q1, seen | fields(RIGHT))
    assert stale.status == 409
    assert "team mate" in stale.text
    assert b"0,123" in stale.body
    assert second.get("/sets/hw1/attempts/1").status == 200
    assert third.get("/sets/hw1/attempts/1").status == 404

    def send(number):
        sheet = {"answers.txt": f"[q1]\nparent = 0.{number + 1}\n"}
        return (first, second)[number % 2].api("/api/sets/hw1/attempts", sheet).status

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(send, range(6))) == [200, 422, 422, 422, 422, 422]
    first.api("/api/sets/hw1/attempts", {"solution.py": ENTROPY})
    second.settle()
    (row,) = second.api("/api/sets").json
    assert (row["points"], row["attempts_left"]) == (5, {"q1": 0, "c1": 1})
    assert "Oak (001, 002)" in staff.get("/instructor/sets/hw1/students/2").text
    assert staff.get("/instructor/sets/hw1/students/4").status == 404  # the team's own key
