import pytest

from exercises.refusal import Refusal
from grader.course.problem_sets.set_files import ItemSpec, read_set_file, read_spec
from tests.problems import LIBRARY


@pytest.mark.parametrize(
    ("lines", "says"),
    [
        ('kind = "gain"\nchildren = [[6, 2], [3, 3]]', "write `data = { children = … }`"),
        ('kind = "gain"\ndataset = "t.csv"', "`gain` takes no `dataset`"),
        ('kind = "tree"\ndataset = "t.csv"\ndata.table = {}', "both give a table"),
    ],
)
def test_data_in_the_wrong_place_is_told_where_to_go(tmp_path, lines, says):
    path = tmp_path / "hw1.toml"
    path.write_text(f'[[item]]\nid = "q1"\n{lines}', encoding="utf-8")
    _top, (item,) = read_set_file(path)
    with pytest.raises(Refusal, match=r"hw1\.toml, item q1") as refusal:
        read_spec(item, path, LIBRARY)
    assert says in str(refusal.value)


def test_letter_case_in_a_fixed_word_makes_no_difference(tmp_path):
    path = tmp_path / "hw1.toml"
    path.write_text('keep = "Last"\n[[item]]\nid = "q1"\nkind = "GAIN"\ncriterion = "Gini"')
    top, (item,) = read_set_file(path)
    assert top.keep == "last"
    assert read_spec(item, path, LIBRARY) == ItemSpec("gain", {"criterion": "gini"}, None)
