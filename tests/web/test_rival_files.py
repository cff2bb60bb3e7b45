from tests.courses import CODE, ENTROPY

PAGE = "/sets/hw1/items/c1"


def test_the_site_names_rival_and_unreadable_files_and_takes_code_by_any_name(start):
    site = start(CODE)
    student = site.student()
    rivals = {"solution (1).py": ENTROPY, "solution.py": ENTROPY.replace("log2", "log")}
    both = "solution (1).py and solution.py hold different code for entropy"
    student.post(PAGE, {"check": ""}, rivals)
    student.settle()
    assert both in student.get(PAGE).text
    assert both in student.post(PAGE, {}, rivals).html.select_one("[role=alert]").text
    assert "saved as RTF" in student.post(PAGE, {}, {"a.py": "{\\rtf1 def entropy}"}).text
    assert site.course.count("attempts") == 0
    student.post(PAGE, {}, {"solution.py.txt": ENTROPY})
    student.settle()
    assert site.course.standing() == (1, 1, False)
