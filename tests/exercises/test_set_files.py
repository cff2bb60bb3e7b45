import pytest

from exercises.refusal import Refusal
from grader.course.set_files import read_set_file, read_spec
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
