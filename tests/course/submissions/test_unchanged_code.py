from tests.courses import CODE, ENTROPY, make_course

GAIN_ITEM = CODE.replace("c1", "c2").replace("entropy", "information_gain")
IN_NATS = ENTROPY.replace("log2", "log")
GAIN = """
def information_gain(parent, children):
    return entropy(parent) - sum(sum(c) / sum(parent) * entropy(c) for c in children)
"""


def send(course, code):
    items = course.submit(code, name="solution.py")["items"]
    return [item["parts"][0]["verdict"] for item in items]


def test_only_a_changed_function_spends_an_attempt_and_errors_still_follow_through(tmp_path):
    course = make_course(tmp_path, "attempts = 2\n" + CODE + GAIN_ITEM)
    assert send(course, IN_NATS) == ["wrong", "blank"]
    assert send(course, IN_NATS + GAIN) == ["wrong", "follow-through"]
    assert course.count("answers") == course.count("marks") == 2
    assert course.json("regrade", "hw1")["changes"] == []
    assert send(course, ENTROPY + GAIN) == ["correct", "correct"]
    assert course.standing() == (2, 3, False)


def test_a_gain_that_followed_through_is_marked_again_when_the_impurity_changes(tmp_path):
    course = make_course(tmp_path, CODE + GAIN_ITEM)
    apart = (IN_NATS + GAIN).replace("entropy", "own")
    assert send(course, IN_NATS + apart) == ["wrong", "follow-through"]
    assert send(course, ENTROPY + apart) == ["correct", "wrong"]
    send(course, ENTROPY.replace("total", "n") + apart)
    assert course.count("answers") == 5


def test_code_that_the_first_release_hashed_whole_is_still_a_duplicate(tmp_path, monkeypatch):
    course = make_course(tmp_path, CODE)
    with monkeypatch.context() as earlier:
        hashed = ["08043b4fcd4d28348aa6f350fda45ade"]
        earlier.setattr("grader.course.submissions.parsing.fingerprints", lambda *_: hashed)
        send(course, ENTROPY)
    send(course, ENTROPY)
    assert course.standing() == (1, 1, False)
