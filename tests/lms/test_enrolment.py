from dataclasses import replace

import pytest

from exercises.refusal import Refusal
from grader.lms.enrolment import merge_roster
from grader.lms.models import RosterChanges, Student
from tests.lms.files import CLASS, ONE, TWIN_A, TWIN_B

BY_EMAIL = Student("one@example.edu", "Student One", "one@example.edu")


def test_importing_again_or_in_part_changes_nothing():
    assert merge_roster(CLASS, CLASS) == merge_roster(CLASS, [ONE]) == RosterChanges((), {})


def test_an_update_keeps_what_the_import_lacks():
    changes = merge_roster(CLASS, [Student("00123", "Student Renamed")])
    assert changes.updated == {"00123": replace(ONE, name="Student Renamed")}


def test_a_number_replaces_an_email_as_the_id():
    changes = merge_roster([BY_EMAIL], [ONE])
    assert (changes.added, changes.updated) == ((), {"one@example.edu": ONE})


def test_an_email_never_replaces_a_number():
    assert merge_roster([ONE], [BY_EMAIL]) == RosterChanges((), {})


def test_a_second_number_for_one_email_adds_nobody_and_is_reported():
    changes = merge_roster([ONE], [replace(ONE, id="777")])
    assert (changes.added, changes.updated) == ((), {})
    assert "Took 777 for 00123" in changes.notices[0]


def test_lost_zeros_match_with_a_warning():
    changes = merge_roster([ONE], [Student("123", "Student One")])
    assert (changes.added, changes.updated) == ((), {})
    assert "leading zeros" in changes.notices[0]


def test_found_zeros_are_put_back():
    assert merge_roster([Student("123", "Student One")], [ONE]).updated == {"123": ONE}


@pytest.mark.parametrize(
    "enrolled", [[ONE, Student("0123", "Student One")], [Student("00123", "Someone Else")]]
)
def test_lost_zeros_in_doubt_match_nobody(enrolled):
    new = Student("123", "Student One")
    changes = merge_roster(enrolled, [new])
    assert (changes.added, changes.updated) == ((new,), {})
    assert "apart from 00123" in changes.notices[0]


def test_namesakes_stay_apart():
    assert merge_roster([TWIN_A], [TWIN_B]).added == (TWIN_B,)


def test_a_twin_of_an_enrolled_id_in_another_case_is_refused():
    with pytest.raises(Refusal, match="letter case"):
        merge_roster([Student("ab1", "Student 01")], [Student("AB1", "Student 02")])
