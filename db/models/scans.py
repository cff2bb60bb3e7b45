"""The tables of a paper exam: the pages as printed, and what came back through a scanner."""

from sqlalchemy import (
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Text,
)

from db.columns import SafeText, UTCDateTime
from db.models.building import owner, required, table

printed_pages = table(
    "printed_pages",
    owner("paper_pk", "papers"),
    required("code", SafeText, unique=True),  # the text of its QR code
    required("printing", Text),
    required("page", Integer),
    required("pages", Integer),
    required("layout", Text),
    Index(None, "paper_pk"),
)
"""Where a page's answer boxes stand. A paper that is printed in a new layout gets new rows."""

scanned_papers = table(
    "scanned_papers",
    owner("paper_pk", "papers"),
    # The student or team. NULL until a person has read the name on an unnamed paper.
    Column("student_pk", Integer, ForeignKey("students.pk", ondelete="CASCADE")),
    Column("attempt_pk", Integer, ForeignKey("attempts.pk", ondelete="CASCADE")),
    required("set_id", SafeText),
    required("printed_pages", Integer),
    required("import_number", Integer),  # of its latest page
    required("revision", Integer),  # goes up when there is something new to submit
    required("submitted", Integer),  # the revision that its attempt holds
    Index(None, "paper_pk"),
    Index(None, "student_pk"),
    Index(None, "attempt_pk"),
)
"""A paper that came back through a scanner, and the one attempt that now stands for it."""

scanned_pages = table(
    "scanned_pages",
    owner("scanned_paper_pk", "scanned_papers"),
    required("number", Integer),  # twice the same, if two copies of a page differ
    required("source", SafeText),
    required("digest", Text),  # of the pixels that came
    required("picture", LargeBinary),
    Index(None, "scanned_paper_pk"),
)

scanned_boxes = table(
    "scanned_boxes",
    owner("scanned_paper_pk", "scanned_papers"),
    required("item_id", SafeText),
    required("part_id", SafeText),
    required("kind", Text),  # name, typed, or drawn: marked from its picture
    required("proposed", SafeText),  # what the machine read
    required("blank", Boolean),
    Column("text", SafeText),  # NULL while it awaits a person; for a name, the student's key
    Column("checked_by", SafeText),  # NULL if no person did
    Column("marker", Text),  # who has it open, and until when
    Column("until", UTCDateTime),
    required("picture", LargeBinary),
    Column("second_picture", LargeBinary),  # from a second copy of the page, which differs here
    Index(None, "scanned_paper_pk"),
)
