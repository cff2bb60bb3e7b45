from tests.course.adjustments.courses import every_row


def lasting_rows(course):
    """Every row but the sessions', to which a migration gives the time at which it runs."""
    return {name: rows for name, rows in every_row(course).items() if name != "sessions"}
