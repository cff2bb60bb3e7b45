import pytest

from grader.cli import doctor
from grader.extras import install_command
from grader.sandbox.runner import PRETEND_NO_SANDBOX, warm_sandbox, why_no_sandbox
from tests.commands import need, run, run_json
from tests.courses import make_course, write


@pytest.fixture(autouse=True)
def _light_extras(monkeypatch, tmp_path):
    """The real extras take seconds to import."""
    extras = {"pdf": ("printed papers", ("absent-library",)), "postgres": ("tables", ("click",))}
    monkeypatch.setattr(doctor, "EXTRAS", extras)
    monkeypatch.chdir(tmp_path)


def checks(course):
    return {check["name"]: check for check in course.json("doctor")["course"]}


def test_it_finds_the_sandbox_and_the_libraries_outside_a_course():
    need(not why_no_sandbox(), "a sandbox")
    found = run_json("doctor")
    assert found["sandbox"] == {
        "available": True,
        "reason": None,
        "fix": None,
        "kind": warm_sandbox().kind,
    }
    assert found["libraries"]["numpy"].startswith("2.")
    assert found["course"] is None


def test_with_no_sandbox_it_says_why_and_what_to_do(monkeypatch):
    monkeypatch.setenv(PRETEND_NO_SANDBOX, "1")
    said = run("doctor").stdout
    assert f"cannot be confined: {PRETEND_NO_SANDBOX} is set" in said
    assert "WSL2" in said


def test_only_a_missing_extra_gets_an_install_command():
    said = run("doctor").stdout
    assert install_command("pdf") in said
    assert "psycopg" not in said


def test_an_extra_that_does_not_load_is_not_called_available(monkeypatch, tmp_path):
    write(tmp_path / "broken.py", "print('advice')\nraise OSError('no library')")
    write(tmp_path / "broken-1.dist-info" / "METADATA", "Name: broken\nVersion: 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(doctor.EXTRAS, "pdf", ("printed papers", ("broken",)))
    pdf = run_json("doctor")["extras"]["pdf"]
    assert not pdf["available"]
    assert "no library" in pdf["reason"]


def test_it_names_each_fault_of_a_course_and_still_exits_0(tmp_path):
    course = make_course(tmp_path)
    assert all(check["ok"] for check in checks(course).values())
    course.write_set('[[item]]\nid = "q1"\nkind = "gian"\n', "hw2")
    (course.folder / "secret").unlink()
    found = checks(course)
    assert [name for name, check in found.items() if not check["ok"]] == ["secret", "sets/hw2.toml"]
    assert "gian" in course.run("doctor").stdout
    write(course.folder / "course.db", "not a database, though long enough to be taken for one")
    assert "damaged" in checks(course)["database"]["detail"]
    write(course.folder / "course.toml", "title = ")
    assert not checks(course)["course.toml"]["ok"]


def test_it_says_when_the_database_takes_no_writes(postgres, tmp_path, monkeypatch):
    course, url = make_course(tmp_path), postgres.new_database()
    monkeypatch.setenv("TREEGRADE_DATABASE", url)
    assert "writing" not in checks(course)
    postgres.configure(url, "default_transaction_read_only = on")
    assert "read-only" in checks(course)["writing"]["detail"]
