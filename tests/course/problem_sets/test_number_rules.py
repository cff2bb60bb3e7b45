"""A set's `slips` and an item's `arithmetic`, and a mistake that is explained once."""

from tests.courses import GAIN, RIGHT, make_course

ENTROPY = '[[item]]\nid = "q2"\nkind = "entropy"\ndata = { counts = [9, 5] }\n'
ONCE = f'slips = "once"\n{GAIN}'
LN = "[q1]\nparent = 0,652\nchild1 = 0,562\nchild2 = 0,693\nweighted = 0,618\ngain = 0,033\n"


def test_a_steady_slip_costs_once_in_each_item_and_is_explained_once(tmp_path):
    course = make_course(tmp_path, ONCE + ENTROPY)
    result = course.submit(f"{LN}[q2]\nentropy = 0,652\n")
    assert [item["points"] for item in result["items"]] == [4, 0]
    parts = [part for item in result["items"] for part in item["parts"]]
    assert (parts[1]["verdict"], parts[1]["mistakes"]) == ("follow-through", ["natural-log"])
    assert parts[1]["message"].endswith("The same mistake as in “Entropy of the parent”.")
    assert parts[5]["message"].endswith("The same mistake as in q1, “Entropy of the parent”.")
    course.run("feedback", "hw1", "--out", tmp_path / "pages")
    page = (tmp_path / "pages/001.html").read_text(encoding="utf-8")
    terminal = course.run("submit", "hw1", course.scratch / "sent/answers.txt", "--student", "002")
    for text in (str(result), page, terminal.stdout):
        assert text.count("natural logarithm") == 1


def test_two_slips_cost_twice_and_zeros_still_earn_nothing(tmp_path):
    gini = GAIN.replace("q1", "q2") + 'criterion = "gini"\n'
    course = make_course(tmp_path, ONCE + gini)
    zeros = "".join(f"{id} = 0\n" for id in ("parent", "child1", "child2", "weighted", "gain"))
    result = course.submit(f"[q1]\nparent = 0,652\nchild1 = 0,244\nchild2 = 0,301\n[q2]\n{zeros}")
    assert [item["points"] for item in result["items"]] == [1, 0]


def test_an_edit_reaches_everyone_at_once_through_regrade(tmp_path):
    course = make_course(tmp_path)
    assert course.submit(LN)["points"] == 2
    course.write_set(ONCE)
    assert "regrade hw1 --apply" in course.run("grades", "hw1").stderr
    assert course.submit(LN, student="002")["points"] == 2
    course.run("regrade", "hw1", "--apply")
    course.submit(LN, student="003")
    assert [row["points"] for row in course.grades().values()] == [4, 4, 4]
    assert "regrade" not in course.run("grades", "hw1").stderr


def test_an_item_may_forbid_arithmetic(tmp_path):
    course = make_course(tmp_path, f"{GAIN}arithmetic = false\n")
    assert "do the arithmetic" in course.submit(RIGHT.replace("0,048", "0,940 - 0,892"), status=1)
    assert course.submit(RIGHT.replace("0,048", "0,940 - 0,892 = 0,048"))["points"] == 5
    assert course.standing() == (5, 1, False)


def test_another_spelling_of_the_same_value_spends_no_attempt(tmp_path):
    course = make_course(tmp_path)
    for gain in ("0,048", "0,940 - 0,892", "R: 4,8×10^-2 (aprox.)"):
        course.submit(RIGHT.replace("0,048", gain))
    assert course.standing() == (5, 1, False)
