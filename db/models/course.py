"""The main tables: set → item → problem → attempt → mark. A grade is derived, and never stored.

Problems, attempts, marks and decisions are never updated, except for the `set_id` of a renamed set,
and are deleted only with their student. Triggers in the migrations enforce that.
"""

from sqlalchemy import (
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Text,
    UniqueConstraint,
    false,
)

from db.columns import SafeText, UTCDateTime
from db.models.building import decision_columns, owner, required, table

students = table(
    "students",
    required("id", SafeText, unique=True),  # may change, from an email to a number
    required("name", SafeText),
    Column("email", SafeText),
    Column("canvas_id", SafeText),
    required("link_counter", Integer, server_default="0"),
    required("link_revoked", Boolean, server_default=false()),
    Column("section", SafeText),
    required("is_team", Boolean, server_default=false()),
)
"""The people on the roster. Each team also has a row, which holds its paper and its attempts."""

teams = table(
    "teams",
    owner("holder_pk", "students"),
    required("set_id", SafeText),
    required("name", SafeText),
    UniqueConstraint("holder_pk"),
)

team_members = table(
    "team_members",
    owner("student_pk", "students"),
    owner("holder_pk", "students"),
    required("set_id", SafeText),
    *decision_columns(),
    UniqueConstraint("student_pk", "set_id"),
    Index(None, "holder_pk"),
)

instructor = table("instructor", required("link_counter", Integer, server_default="0"))
"""A single row, for the course's own instructor's link, which names nobody."""

staff = table(
    "staff",
    required("name", SafeText),
    required("email", SafeText, unique=True),
    required("role", Text),  # instructor or assistant
    required("sections", Text),  # a JSON list; an empty one means the whole class
    required("link_counter", Integer, server_default="0"),
    required("revoked", Boolean, server_default=false()),
)
"""Named instructors and assistants. A member is revoked, and never deleted."""

items = table(
    "items",
    required("set_id", SafeText),
    required("id", SafeText),
    required("spec", Text),  # kind, options and pinned data
    Column("cases", Text),  # the hidden cases of a code item
    required("issued_at", UTCDateTime),
    UniqueConstraint("set_id", "id"),
)
"""An item as it stood when first issued."""

papers = table(
    "papers",
    required("set_id", SafeText),
    required("serial", Integer),
    required("variant", SafeText),
    Column("issued_to", Integer, ForeignKey("students.pk", ondelete="CASCADE")),
    Column("holder", Integer, ForeignKey("students.pk", ondelete="SET NULL")),
    Column("instructions", Text),  # as issued, to tell its holder of a later correction
    UniqueConstraint("set_id", "serial"),
    UniqueConstraint("variant", "set_id"),
    UniqueConstraint("issued_to", "set_id"),
    UniqueConstraint("holder", "set_id"),
)
"""A variant of a set. `holder` is the student who answers it; a spare one has no `issued_to`."""

problems = table(
    "problems",
    owner("paper_pk", "papers"),
    owner("item_pk", "items"),
    required("kind", SafeText),
    required("version", Integer),
    required("seed", Text),
    required("part_ids", Text),
    required("data", Text),
    required("parts", Text),
    Column("statement", Text),  # the instructor's, as issued
    UniqueConstraint("paper_pk", "item_pk"),
    Index(None, "item_pk"),
)

corrections = table(
    "corrections",
    owner("problem_pk", "problems"),
    required("version", Integer),
    required("parts", Text),
    *decision_columns(),
    Index(None, "problem_pk"),
)
"""Answer keys that a regrade recomputed from a problem's stored data. The latest one applies."""

attempts = table(
    "attempts",
    owner("student_pk", "students"),
    required("set_id", SafeText),
    required("number", Integer),
    required("source", SafeText),
    Column("sent_at", UTCDateTime),  # NULL, as in most batches, counts as on time
    required("received_at", UTCDateTime),
    required("digests", Text),  # of its files, separated by spaces
    Column("faults", Text),  # what could not be read
    required("saw_key", Boolean, server_default=false()),  # sent while the site showed solutions
    Column("import_number", Integer),  # NULL unless a batch brought it
    Column("repeats", Text),  # by item, the number of each earlier answer that it held again
    Column("section", SafeText),  # the student's when it was stored
    UniqueConstraint("student_pk", "set_id", "number"),
)

imports = table(
    "imports",
    required("set_id", SafeText),
    required("number", Integer),
    required("source", SafeText),
    Column("sent_at", UTCDateTime),  # the time given to work that had none of its own
    *decision_columns(),
    UniqueConstraint("set_id", "number"),
)
"""Each run of `grade` on a folder, a zip or a table, and each run of `points`."""

amendments = table(
    "amendments",
    owner("attempt_pk", "attempts"),
    required("action", Text),  # void, restore or retime
    Column("sent_at", UTCDateTime),  # the new time
    required("whole_import", Boolean),  # false if the decision named this attempt alone
    *decision_columns(),
    Index(None, "attempt_pk"),
)
"""Decisions that void an attempt, restore it or correct its time."""

files = table(
    "files",
    owner("attempt_pk", "attempts"),
    required("name", SafeText),
    Column("script", SafeText),  # the name under which it runs, if it is code
    required("content", LargeBinary),
    Index(None, "attempt_pk"),
)
"""The submitted files, byte for byte."""

answers = table(
    "answers",
    owner("attempt_pk", "attempts"),
    # Deferred, because erasing a student reaches problems and answers in no set order.
    Column(
        "problem_pk",
        Integer,
        ForeignKey("problems.pk", deferrable=True, initially="DEFERRED"),
        nullable=False,
    ),
    required("number", Integer),
    required("fingerprint", Text),
    required("readable", Boolean),
    Column("typed", Text),  # the text for each part; code is in the attempt's files
    UniqueConstraint("problem_pk", "number"),
    Index(None, "attempt_pk"),
)
"""An attempt's answer to one item."""

marks = table(
    "marks",
    owner("answer_pk", "answers"),
    required("number", Integer),
    required("state", Text),  # settled, pending, unreadable or error
    required("credit", Double),
    Column("version", Text),  # of the grader; NULL if a person marked it
    Column("author", SafeText),
    Column("reason", SafeText),  # private
    Column("comment", SafeText),  # for the student
    required("made_at", UTCDateTime),
    required("parts", Text),
    UniqueConstraint("answer_pk", "number"),
)
"""Number 0 records a failure to mark, 1 is the first mark, and regrades and manual marks follow.

Workers that mark the same answer at once all insert number 1, so only one mark is stored.
"""

overrides = table(
    "overrides",
    owner("student_pk", "students"),
    required("set_id", SafeText),
    required("item_id", SafeText),
    Column("points", Double),  # NULL withdraws the override
    Column("comment", SafeText),
    *decision_columns(),
    Column("import_number", Integer),  # NULL unless a table of points brought it
    Index(None, "student_pk", "set_id"),
)

voided_points = table(
    "voided_points",
    required("set_id", SafeText),
    required("import_number", Integer),
    required("void", Boolean),  # false restores them
    *decision_columns(),
)
"""Decisions that void all the overrides of an import, or restore them."""

extensions = table(
    "extensions",
    owner("student_pk", "students"),
    required("set_id", SafeText),
    required("until", UTCDateTime),
    *decision_columns(),
    required("withdrawn", Boolean, server_default=false()),
    Index(None, "student_pk", "set_id"),
)

extra_time = table(
    "extra_time",
    owner("student_pk", "students"),
    required("set_id", SafeText),
    required("minutes", Double),  # replaces any earlier grant, so 0 withdraws it
    *decision_columns(),
    Index(None, "student_pk", "set_id"),
)

sittings = table(
    "sittings",
    owner("student_pk", "students"),
    required("set_id", SafeText),
    required("started_at", UTCDateTime),
    Column("finished_at", UTCDateTime),  # NULL unless the student chose to stop
    Column("collected_at", UTCDateTime),  # drafts saved up to then are in an attempt
    Column("section", SafeText),  # the student's when they started
    UniqueConstraint("student_pk", "set_id"),
)
"""The clock of each student who has started a timed set."""

proposals = table(
    "proposals",
    owner("student_pk", "students"),
    required("set_id", SafeText),
    Column("until", UTCDateTime),
    Column("minutes", Double),  # extra time on a timed set
    *decision_columns(),
    Index(None, "student_pk"),
)
"""Extensions that an assistant asks for. They change nothing until they are accepted."""

proposal_replies = table(
    "proposal_replies",
    owner("proposal_pk", "proposals"),
    required("accepted", Boolean),
    *decision_columns(),
    UniqueConstraint("proposal_pk"),
)

annulments = table(
    "annulments",
    required("set_id", SafeText),
    required("item_id", SafeText),
    required("annulled", Boolean),  # false restores the item
    *decision_columns(),
)

releases = table(
    "releases",
    required("set_id", SafeText),
    *decision_columns(),
    required("withdrawn", Boolean, server_default=false()),  # true undoes the earlier ones
)

printings = table("printings", required("set_id", SafeText), *decision_columns())
"""Each time that a set's papers were made as a PDF."""

renames = table(
    "renames", required("set_id", SafeText), required("former_id", SafeText), *decision_columns()
)
"""The names that a set had before, which sheets handed out then still carry."""

drafts = table(
    "drafts",
    owner("student_pk", "students"),
    required("set_id", SafeText),
    required("page", SafeText),
    required("revision", Integer),
    required("content", Text),
    required("saved_at", UTCDateTime),
    UniqueConstraint("student_pk", "set_id", "page"),
)
"""What a student has typed or uploaded on a page of the site, and not yet sent."""

draft_files = table(
    "draft_files",
    owner("draft_pk", "drafts"),
    required("upload", Text),  # a hash of all the files that came together
    required("name", SafeText),
    required("content", LargeBinary),
    Index(None, "draft_pk"),
)

sessions = table(
    "sessions",
    Column("student_pk", Integer, ForeignKey("students.pk", ondelete="CASCADE")),
    required("token", Text, unique=True),
    required("started_at", UTCDateTime),
    Column("staff_pk", Integer),
    Index(None, "student_pk"),
)
"""The browsers that are signed in. Both keys are NULL for the course's own instructor's link."""

claims = table(
    "claims",
    owner("answer_pk", "answers"),
    required("part_id", SafeText),
    required("marker", Text),
    required("until", UTCDateTime),
    Index(None, "answer_pk"),
)
"""The written answers that a marker has in front of them, which other markers are not given."""

practice = table(
    "practice",
    Column("student_pk", Integer, ForeignKey("students.pk", ondelete="CASCADE")),
    required("topic", SafeText),
    required("seed", Integer),
    required("section", SafeText),
    required("typed", Text),
    required("parts", Text),
    required("made_at", UTCDateTime),
    Index(None, "student_pk"),
)
"""Practice answers, which never count for a grade. In a personal database `student_pk` is NULL."""
