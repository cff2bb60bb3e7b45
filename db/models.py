"""The tables: set → item → problem → attempt → mark. A grade is derived, and never stored.

Problems, attempts, marks and decisions are never updated, except for the `set_id` of a renamed set,
and are deleted only with their student. Triggers in the migrations enforce that.
JSON is kept as text, exactly as it was written.
"""

from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
)
from sqlalchemy.schema import SchemaItem

from db.columns import SafeText, UTCDateTime

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def _table(name: str, *columns: SchemaItem) -> Table:
    # Without AUTOINCREMENT, SQLite would give an erased student's key to the next one.
    key = Column("pk", Integer, primary_key=True)
    return Table(name, metadata, key, *columns, sqlite_autoincrement=True)


def _required(name: str, kind: Any, **more: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **more)


def _owner(name: str, table: str) -> Column[int]:
    return Column(name, Integer, ForeignKey(f"{table}.pk", ondelete="CASCADE"), nullable=False)


def _decision() -> list[Column[Any]]:
    """The columns for who made a decision, why (hidden from students) and when."""
    return [
        _required("author", SafeText),
        Column("reason", SafeText),
        _required("made_at", UTCDateTime),
    ]


students = _table(
    "students",
    _required("id", SafeText, unique=True),  # may change, from an email to a number
    _required("name", SafeText),
    Column("email", SafeText),
    Column("canvas_id", SafeText),
    _required("link_counter", Integer, server_default="0"),
    _required("link_revoked", Boolean, server_default=false()),
    Column("section", SafeText),
    _required("is_team", Boolean, server_default=false()),
)
"""The people on the roster. Each team also has a row, which holds its paper and its attempts."""

teams = _table(
    "teams",
    _owner("holder_pk", "students"),
    _required("set_id", SafeText),
    _required("name", SafeText),
    UniqueConstraint("holder_pk"),
)

team_members = _table(
    "team_members",
    _owner("student_pk", "students"),
    _owner("holder_pk", "students"),
    _required("set_id", SafeText),
    *_decision(),
    UniqueConstraint("student_pk", "set_id"),
    Index(None, "holder_pk"),
)

instructor = _table("instructor", _required("link_counter", Integer, server_default="0"))
"""A single row, for the course's own instructor's link, which names nobody."""

staff = _table(
    "staff",
    _required("name", SafeText),
    _required("email", SafeText, unique=True),
    _required("role", Text),  # instructor or assistant
    _required("sections", Text),  # a JSON list; an empty one means the whole class
    _required("link_counter", Integer, server_default="0"),
    _required("revoked", Boolean, server_default=false()),
)
"""Named instructors and assistants. A member is revoked, and never deleted."""

items = _table(
    "items",
    _required("set_id", SafeText),
    _required("id", SafeText),
    _required("spec", Text),  # kind, options and pinned data
    Column("cases", Text),  # the hidden cases of a code item
    _required("issued_at", UTCDateTime),
    UniqueConstraint("set_id", "id"),
)
"""An item as it stood when first issued."""

papers = _table(
    "papers",
    _required("set_id", SafeText),
    _required("serial", Integer),
    _required("variant", SafeText),
    Column("issued_to", Integer, ForeignKey("students.pk", ondelete="CASCADE")),
    Column("holder", Integer, ForeignKey("students.pk", ondelete="SET NULL")),
    Column("instructions", Text),  # as issued, to tell its holder of a later correction
    UniqueConstraint("set_id", "serial"),
    UniqueConstraint("variant", "set_id"),
    UniqueConstraint("issued_to", "set_id"),
    UniqueConstraint("holder", "set_id"),
)
"""A variant of a set. `holder` is the student who answers it; a spare one has no `issued_to`."""

problems = _table(
    "problems",
    _owner("paper_pk", "papers"),
    _owner("item_pk", "items"),
    _required("kind", SafeText),
    _required("version", Integer),
    _required("seed", Text),
    _required("part_ids", Text),
    _required("data", Text),
    _required("parts", Text),
    Column("statement", Text),  # the instructor's, as issued
    UniqueConstraint("paper_pk", "item_pk"),
    Index(None, "item_pk"),
)

corrections = _table(
    "corrections",
    _owner("problem_pk", "problems"),
    _required("version", Integer),
    _required("parts", Text),
    *_decision(),
    Index(None, "problem_pk"),
)
"""Answer keys that a regrade recomputed from a problem's stored data. The latest one applies."""

attempts = _table(
    "attempts",
    _owner("student_pk", "students"),
    _required("set_id", SafeText),
    _required("number", Integer),
    _required("source", SafeText),
    Column("sent_at", UTCDateTime),  # NULL, as in most batches, counts as on time
    _required("received_at", UTCDateTime),
    _required("digests", Text),  # of its files, separated by spaces
    Column("faults", Text),  # what could not be read
    _required("saw_key", Boolean, server_default=false()),  # sent while the site showed solutions
    Column("import_number", Integer),  # NULL unless a batch brought it
    Column("repeats", Text),  # by item, the number of each earlier answer that it held again
    Column("section", SafeText),  # the student's when it was stored
    UniqueConstraint("student_pk", "set_id", "number"),
)

imports = _table(
    "imports",
    _required("set_id", SafeText),
    _required("number", Integer),
    _required("source", SafeText),
    Column("sent_at", UTCDateTime),  # the time given to work that had none of its own
    *_decision(),
    UniqueConstraint("set_id", "number"),
)
"""Each run of `grade` on a folder, a zip or a table, and each run of `points`."""

amendments = _table(
    "amendments",
    _owner("attempt_pk", "attempts"),
    _required("action", Text),  # void, restore or retime
    Column("sent_at", UTCDateTime),  # the new time
    _required("whole_import", Boolean),  # false if the decision named this attempt alone
    *_decision(),
    Index(None, "attempt_pk"),
)
"""Decisions that void an attempt, restore it or correct its time."""

files = _table(
    "files",
    _owner("attempt_pk", "attempts"),
    _required("name", SafeText),
    Column("script", SafeText),  # the name under which it runs, if it is code
    _required("content", LargeBinary),
    Index(None, "attempt_pk"),
)
"""The submitted files, byte for byte."""

answers = _table(
    "answers",
    _owner("attempt_pk", "attempts"),
    # Deferred, because erasing a student reaches problems and answers in no set order.
    Column(
        "problem_pk",
        Integer,
        ForeignKey("problems.pk", deferrable=True, initially="DEFERRED"),
        nullable=False,
    ),
    _required("number", Integer),
    _required("fingerprint", Text),
    _required("readable", Boolean),
    Column("typed", Text),  # the text for each part; code is in the attempt's files
    UniqueConstraint("problem_pk", "number"),
    Index(None, "attempt_pk"),
)
"""An attempt's answer to one item."""

marks = _table(
    "marks",
    _owner("answer_pk", "answers"),
    _required("number", Integer),
    _required("state", Text),  # settled, pending, unreadable or error
    _required("credit", Double),
    Column("version", Text),  # of the grader; NULL if a person marked it
    Column("author", SafeText),
    Column("reason", SafeText),  # private
    Column("comment", SafeText),  # for the student
    _required("made_at", UTCDateTime),
    _required("parts", Text),
    UniqueConstraint("answer_pk", "number"),
)
"""Number 0 records a failure to mark, 1 is the first mark, and regrades and manual marks follow.

Workers that mark the same answer at once all insert number 1, so only one mark is stored.
"""

overrides = _table(
    "overrides",
    _owner("student_pk", "students"),
    _required("set_id", SafeText),
    _required("item_id", SafeText),
    Column("points", Double),  # NULL withdraws the override
    Column("comment", SafeText),
    *_decision(),
    Column("import_number", Integer),  # NULL unless a table of points brought it
    Index(None, "student_pk", "set_id"),
)

voided_points = _table(
    "voided_points",
    _required("set_id", SafeText),
    _required("import_number", Integer),
    _required("void", Boolean),  # false restores them
    *_decision(),
)
"""Decisions that void all the overrides of an import, or restore them."""

extensions = _table(
    "extensions",
    _owner("student_pk", "students"),
    _required("set_id", SafeText),
    _required("until", UTCDateTime),
    *_decision(),
    _required("withdrawn", Boolean, server_default=false()),
    Index(None, "student_pk", "set_id"),
)

extra_time = _table(
    "extra_time",
    _owner("student_pk", "students"),
    _required("set_id", SafeText),
    _required("minutes", Double),  # replaces any earlier grant, so 0 withdraws it
    *_decision(),
    Index(None, "student_pk", "set_id"),
)

sittings = _table(
    "sittings",
    _owner("student_pk", "students"),
    _required("set_id", SafeText),
    _required("started_at", UTCDateTime),
    Column("finished_at", UTCDateTime),  # NULL unless the student chose to stop
    Column("collected_at", UTCDateTime),  # drafts saved up to then are in an attempt
    Column("section", SafeText),  # the student's when they started
    UniqueConstraint("student_pk", "set_id"),
)
"""The clock of each student who has started a timed set."""

proposals = _table(
    "proposals",
    _owner("student_pk", "students"),
    _required("set_id", SafeText),
    Column("until", UTCDateTime),
    Column("minutes", Double),  # extra time on a timed set
    *_decision(),
    Index(None, "student_pk"),
)
"""Extensions that an assistant asks for. They change nothing until they are accepted."""

proposal_replies = _table(
    "proposal_replies",
    _owner("proposal_pk", "proposals"),
    _required("accepted", Boolean),
    *_decision(),
    UniqueConstraint("proposal_pk"),
)

annulments = _table(
    "annulments",
    _required("set_id", SafeText),
    _required("item_id", SafeText),
    _required("annulled", Boolean),  # false restores the item
    *_decision(),
)

releases = _table(
    "releases",
    _required("set_id", SafeText),
    *_decision(),
    _required("withdrawn", Boolean, server_default=false()),  # true undoes the earlier ones
)

printings = _table("printings", _required("set_id", SafeText), *_decision())
"""Each time that a set's papers were made as a PDF."""

printed_pages = _table(
    "printed_pages",
    _owner("paper_pk", "papers"),
    _required("code", SafeText, unique=True),  # the text of its QR code
    _required("printing", Text),
    _required("page", Integer),
    _required("pages", Integer),
    _required("layout", Text),
    Index(None, "paper_pk"),
)
"""Where a page's answer boxes stand. A paper that is printed in a new layout gets new rows."""

renames = _table(
    "renames", _required("set_id", SafeText), _required("former_id", SafeText), *_decision()
)
"""The names that a set had before, which sheets handed out then still carry."""

drafts = _table(
    "drafts",
    _owner("student_pk", "students"),
    _required("set_id", SafeText),
    _required("page", SafeText),
    _required("revision", Integer),
    _required("content", Text),
    _required("saved_at", UTCDateTime),
    UniqueConstraint("student_pk", "set_id", "page"),
)
"""What a student has typed or uploaded on a page of the site, and not yet sent."""

draft_files = _table(
    "draft_files",
    _owner("draft_pk", "drafts"),
    _required("upload", Text),  # a hash of all the files that came together
    _required("name", SafeText),
    _required("content", LargeBinary),
    Index(None, "draft_pk"),
)

sessions = _table(
    "sessions",
    Column("student_pk", Integer, ForeignKey("students.pk", ondelete="CASCADE")),
    _required("token", Text, unique=True),
    _required("started_at", UTCDateTime),
    Column("staff_pk", Integer),
    Index(None, "student_pk"),
)
"""The browsers that are signed in. Both keys are NULL for the course's own instructor's link."""

claims = _table(
    "claims",
    _owner("answer_pk", "answers"),
    _required("part_id", SafeText),
    _required("marker", Text),
    _required("until", UTCDateTime),
    Index(None, "answer_pk"),
)
"""The written answers that a marker has in front of them, which other markers are not given."""

scanned_papers = _table(
    "scanned_papers",
    _owner("paper_pk", "papers"),
    # The student or team. NULL until a person has read the name on an unnamed paper.
    Column("student_pk", Integer, ForeignKey("students.pk", ondelete="CASCADE")),
    Column("attempt_pk", Integer, ForeignKey("attempts.pk", ondelete="CASCADE")),
    _required("set_id", SafeText),
    _required("printed_pages", Integer),
    _required("import_number", Integer),  # of its latest page
    _required("revision", Integer),  # goes up when there is something new to submit
    _required("submitted", Integer),  # the revision that its attempt holds
    Index(None, "paper_pk"),
    Index(None, "student_pk"),
    Index(None, "attempt_pk"),
)
"""A paper that came back through a scanner, and the one attempt that now stands for it."""

scanned_pages = _table(
    "scanned_pages",
    _owner("scanned_paper_pk", "scanned_papers"),
    _required("number", Integer),  # twice the same, if two copies of a page differ
    _required("source", SafeText),
    _required("digest", Text),  # of the pixels that came
    _required("picture", LargeBinary),
    Index(None, "scanned_paper_pk"),
)

scanned_boxes = _table(
    "scanned_boxes",
    _owner("scanned_paper_pk", "scanned_papers"),
    _required("item_id", SafeText),
    _required("part_id", SafeText),
    _required("kind", Text),  # name, typed, or drawn: marked from its picture
    _required("proposed", SafeText),  # what the machine read
    _required("blank", Boolean),
    Column("text", SafeText),  # NULL while it awaits a person; for a name, the student's key
    Column("checked_by", SafeText),  # NULL if no person did
    Column("marker", Text),  # who has it open, and until when
    Column("until", UTCDateTime),
    _required("picture", LargeBinary),
    Column("second_picture", LargeBinary),  # from a second copy of the page, which differs here
    Index(None, "scanned_paper_pk"),
)

practice = _table(
    "practice",
    Column("student_pk", Integer, ForeignKey("students.pk", ondelete="CASCADE")),
    _required("topic", SafeText),
    _required("seed", Integer),
    _required("section", SafeText),
    _required("typed", Text),
    _required("parts", Text),
    _required("made_at", UTCDateTime),
    Index(None, "student_pk"),
)
"""Practice answers, which never count for a grade. In a personal database `student_pk` is NULL."""

lti_keys = _table(
    "lti_keys", _required("name", Text, unique=True), _required("sealed", LargeBinary)
)
"""The private key with which we sign for an LMS, encrypted with the course's secret."""

lti_invitations = _table(
    "lti_invitations", _required("digest", Text, unique=True), _required("until", UTCDateTime)
)
"""The unused addresses for dynamic registration."""

lti_nonces = _table(
    "lti_nonces", _required("nonce", Text, unique=True), _required("until", UTCDateTime)
)
"""The recent launches, none of which may be used twice."""

lti_platforms = _table(
    "lti_platforms",
    _required("issuer", SafeText),
    _required("client_id", SafeText),
    _required("deployment", SafeText),
    _required("auth_url", SafeText),
    _required("token_url", SafeText),
    _required("keys_url", SafeText),
    UniqueConstraint("issuer", "client_id"),
)
"""Each registration with an LMS."""

lti_courses = _table(
    "lti_courses",
    _owner("platform_pk", "lti_platforms"),
    _required("context", SafeText),  # the LMS's id for it
    _required("confirmed", Boolean),
    Column("title", SafeText),
    Column("opened_by", SafeText),  # the teacher who asked for it to be confirmed
    Column("members_url", SafeText),
    Column("columns_url", SafeText),
    Column("link_id", SafeText),  # of any one activity
    Column("read_at", UTCDateTime),  # when its members and columns were last asked for
    Column("read_error", SafeText),
    _required("failures", Integer, server_default="0"),  # of the whole LMS, in a row
    Column("retry_at", UTCDateTime),
    Column("error", SafeText),
    UniqueConstraint("platform_pk", "context"),
)
"""A platform's one confirmed course or, until it has one, the courses that have launched."""

lti_users = _table(
    "lti_users",
    _owner("platform_pk", "lti_platforms"),
    _required("subject", SafeText),  # the LMS's id for them
    Column("student_pk", Integer, ForeignKey("students.pk", ondelete="CASCADE")),
    Column("staff_pk", Integer, ForeignKey("staff.pk", ondelete="CASCADE")),
    _required("person", Text),  # JSON: what the LMS last said of them
    Column("doubt", Text),  # why they are kept out until an instructor decides
    _required("active", Boolean),  # false once they have left the LMS's course
    UniqueConstraint("platform_pk", "subject"),
    UniqueConstraint("student_pk", "platform_pk"),
    UniqueConstraint("staff_pk", "platform_pk"),
)
"""The accounts of an LMS, each matched to at most one student or member of staff."""

lti_columns = _table(
    "lti_columns",
    _owner("course_pk", "lti_courses"),
    _required("url", SafeText),
    _required("set_id", SafeText),
    Column("listed_as", SafeText),  # the set's name in the LMS's last list of columns
    UniqueConstraint("course_pk", "url"),
)
"""The columns of an LMS's gradebook (line items) that take a set's grades."""

lti_scores = _table(
    "lti_scores",
    _owner("column_pk", "lti_columns"),
    _owner("user_pk", "lti_users"),
    Column("sent", Text),  # JSON, or "?" if we cannot tell whether the last one arrived
    _required("failures", Integer, server_default="0"),
    Column("retry_at", UTCDateTime),
    Column("error", SafeText),
    UniqueConstraint("column_pk", "user_pk"),
    Index(None, "user_pk"),
)
"""What was last sent to each cell of an LMS's gradebook."""
