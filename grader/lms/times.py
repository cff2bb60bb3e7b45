"""Times as Moodle, Google Forms and spreadsheets spell them, in English or Portuguese."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time, timedelta, timezone

from exercises.refusal import Refusal
from grader.lms.columns import words
from grader.lms.tables import Row, Spreadsheet

_MONTHS = {
    name: number
    for names in (
        "jan feb mar apr may jun jul aug sep oct nov dec",
        "jan fev mar abr mai jun jul ago set out nov dez",
    )
    for number, name in enumerate(names.split(), start=1)
}
_CLOCK = re.compile(
    r"(?<![\d:])(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?\s*"
    r"(?:(?P<am>a\.?\s?m\.?|da manhã|da madrugada)|(?P<pm>p\.?\s?m\.?|da tarde|da noite))?\s*"
    r"(?P<utc>gmt|utc|z)?\s*(?:(?P<sign>[-+−])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?$",
    re.IGNORECASE,
)
_YEAR_LAST = re.compile(r"(?<![\d/.-])(\d\d?)[/.-](\d\d?)[/.-](\d{4}|\d\d)(?!\d)")
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})[/.-](\d\d?)[/.-](\d\d?)(?!\d)")


def read_times(table: Spreadsheet, column: int, *, portuguese: bool) -> dict[int, datetime]:
    """A column's times by row number; naive unless a cell gives its UTC offset.

    Any unambiguous date in the column, such as 25/03, decides whether days come first. Failing
    that, they do under a Portuguese header; under an English one, an ambiguous date is refused.
    """
    return times_in(table, [(row, row.cells[column].strip()) for row in table.rows], portuguese)


def times_in(
    table: Spreadsheet, cells: Sequence[tuple[Row, str]], portuguese: bool
) -> dict[int, datetime]:
    """Like `read_times`, for a text taken from each of some rows."""
    day_first = _day_first((text for _, text in cells), portuguese)
    times = {}
    for row, text in cells:
        if text in ("", "-"):
            continue
        try:
            times[row.number] = _read_time(" ".join(text[:100].split()), day_first)
            if not 1970 < times[row.number].year < 9000:  # such as a number formatted as a date
                raise ValueError("its year is out of range")
        except ValueError as error:
            raise Refusal(
                f"{table.place(row)}: cannot read the time {text[:100]!r}: {error}. "
                "Write it as 2027-03-10 23:59."
            ) from error
    return times


def _day_first(texts: Iterable[str], portuguese: bool) -> bool | None:
    dates = [found for text in texts if (found := _YEAR_LAST.search(text))]
    day_first, month_first = (any(int(found[at]) > 12 for found in dates) for at in (1, 2))
    if day_first or month_first:
        return day_first
    return True if portuguese else None


def _read_time(text: str, day_first: bool | None) -> datetime:
    clock = _CLOCK.search(text)
    if clock:
        return datetime.combine(_read_date(text[: clock.start()], day_first), _read_clock(clock))
    if re.search(r"\d[:h]\d", text):
        raise ValueError("its hour or time zone is in an unknown form")
    return datetime.combine(_read_date(text, day_first), time())


def _read_clock(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if (clock["am"] or clock["pm"]) and hour <= 12:
        hour = hour % 12 + (12 if clock["pm"] else 0)
    zone = UTC if clock["utc"] else None
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        zone = timezone(offset if clock["sign"] == "+" else -offset)
    return time(hour, int(clock["minute"]), int(clock["second"] or 0), tzinfo=zone)


def _read_date(text: str, day_first: bool | None) -> date:
    if found := _YEAR_FIRST.search(text):
        return date(*map(int, found.groups()))
    if found := _YEAR_LAST.search(text):
        first, second, year = map(int, found.groups())
        if day_first is None and first != second:
            raise ValueError("either number could be the month")
        day, month = (first, second) if day_first else (second, first)
        return date(year if year > 99 else 2000 + year, month, day)
    months = [_MONTHS[word[:3]] for word in words(text) if word[:3] in _MONTHS]
    numbers = sorted(re.findall(r"\d+", text), key=len)
    if len(months) != 1 or [len(number) for number in numbers] not in ([1, 4], [2, 4]):
        raise ValueError("it needs a day, a month and a year")
    return date(int(numbers[1]), months[0], int(numbers[0]))
