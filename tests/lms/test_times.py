from contextlib import suppress
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exercises.refusal import Refusal
from grader.lms.tables import Row, Spreadsheet
from grader.lms.times import read_times


def read(*texts, portuguese=False):
    table = Spreadsheet(
        "t.csv", ("time",), tuple(Row(n, (t,)) for n, t in enumerate(texts, start=2))
    )
    return [time.isoformat() for time in read_times(table, 0, portuguese=portuguese).values()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Wednesday, 10 March 2027, 11:59 PM", "2027-03-10T23:59:00"),
        ("Wednesday, March 10, 2027, 12:05\u202fAM", "2027-03-10T00:05:00"),
        ("sábado, 4 set. 2027, 09:05", "2027-09-04T09:05:00"),
        ("terça, 2 de fevereiro de 2027 às 9h05", "2027-02-02T09:05:00"),
        ("2026/03/04 9:05:00 PM GMT-3", "2026-03-04T21:05:00-03:00"),
        ("2026/03/04 9:05:00 da tarde GMT+5:30", "2026-03-04T21:05:00+05:30"),
        ("2027-03-10T23:59:07.250Z", "2027-03-10T23:59:07+00:00"),
        ("3/25/2027 9:05:00", "2027-03-25T09:05:00"),
        ("25.03.27 09:05", "2027-03-25T09:05:00"),
    ],
)
def test_spellings_of_a_time(text, expected):
    assert read(text) == [expected]


def test_the_column_or_a_portuguese_header_settles_day_and_month():
    assert read("04/03/2027 9:00", portuguese=True) == ["2027-03-04T09:00:00"]
    assert read("04/03/2027 9:00", "25/03/2027 9:00")[0] == "2027-03-04T09:00:00"
    assert read("04/03/2027 9:00", "03/25/2027 9:00", portuguese=True)[0] == "2027-04-03T09:00:00"


@pytest.mark.parametrize("text", ["04/03/2027 9:00", "2027-03-10 9:00 EST", "2027-02-30", "soon"])
def test_a_doubtful_time_is_refused_with_its_row(text):
    with pytest.raises(Refusal, match=r"t\.csv, row 3: cannot read the time"):
        read("-", text)


@pytest.mark.parametrize("text", ["9999-12-31 23:59 -03:00", "0001-01-01", "1900-02-28 00:00:00"])
def test_a_year_that_no_work_was_sent_in_is_refused_with_its_row(text):
    with pytest.raises(Refusal, match=r"t\.csv, row 2: .* year is out of range"):
        read(text)


@given(st.text() | st.text("0123/-: .marPMGT+"))
def test_any_text_gives_a_time_or_a_refusal(text):
    with suppress(Refusal):
        assert all(datetime.fromisoformat(time) for time in read(text))
