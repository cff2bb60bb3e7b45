"""The tables of LTI: each LMS, its accounts, and what its gradebook was sent."""

from sqlalchemy import (
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Text,
    UniqueConstraint,
)

from db.columns import SafeText, UTCDateTime
from db.models.building import owner, required, table

lti_keys = table("lti_keys", required("name", Text, unique=True), required("sealed", LargeBinary))
"""The private key with which we sign for an LMS, encrypted with the course's secret."""

lti_invitations = table(
    "lti_invitations", required("digest", Text, unique=True), required("until", UTCDateTime)
)
"""The unused addresses for dynamic registration."""

lti_nonces = table(
    "lti_nonces", required("nonce", Text, unique=True), required("until", UTCDateTime)
)
"""The recent launches, none of which may be used twice."""

lti_platforms = table(
    "lti_platforms",
    required("issuer", SafeText),
    required("client_id", SafeText),
    required("deployment", SafeText),
    required("auth_url", SafeText),
    required("token_url", SafeText),
    required("keys_url", SafeText),
    UniqueConstraint("issuer", "client_id"),
)
"""Each registration with an LMS."""

lti_courses = table(
    "lti_courses",
    owner("platform_pk", "lti_platforms"),
    required("context", SafeText),  # the LMS's id for it
    required("confirmed", Boolean),
    Column("title", SafeText),
    Column("opened_by", SafeText),  # the teacher who asked for it to be confirmed
    Column("members_url", SafeText),
    Column("columns_url", SafeText),
    Column("link_id", SafeText),  # of any one activity
    Column("read_at", UTCDateTime),  # when its members and columns were last asked for
    Column("read_error", SafeText),
    required("failures", Integer, server_default="0"),  # of the whole LMS, in a row
    Column("retry_at", UTCDateTime),
    Column("error", SafeText),
    UniqueConstraint("platform_pk", "context"),
)
"""A platform's one confirmed course or, until it has one, the courses that have launched."""

lti_users = table(
    "lti_users",
    owner("platform_pk", "lti_platforms"),
    required("subject", SafeText),  # the LMS's id for them
    Column("student_pk", Integer, ForeignKey("students.pk", ondelete="CASCADE")),
    Column("staff_pk", Integer, ForeignKey("staff.pk", ondelete="CASCADE")),
    required("person", Text),  # JSON: what the LMS last said of them
    Column("doubt", Text),  # why they are kept out until an instructor decides
    required("active", Boolean),  # false once they have left the LMS's course
    UniqueConstraint("platform_pk", "subject"),
    UniqueConstraint("student_pk", "platform_pk"),
    UniqueConstraint("staff_pk", "platform_pk"),
)
"""The accounts of an LMS, each matched to at most one student or member of staff."""

lti_columns = table(
    "lti_columns",
    owner("course_pk", "lti_courses"),
    required("url", SafeText),
    required("set_id", SafeText),
    Column("listed_as", SafeText),  # the set's name in the LMS's last list of columns
    UniqueConstraint("course_pk", "url"),
)
"""The columns of an LMS's gradebook (line items) that take a set's grades."""

lti_scores = table(
    "lti_scores",
    owner("column_pk", "lti_columns"),
    owner("user_pk", "lti_users"),
    Column("sent", Text),  # JSON, or "?" if we cannot tell whether the last one arrived
    required("failures", Integer, server_default="0"),
    Column("retry_at", UTCDateTime),
    Column("error", SafeText),
    UniqueConstraint("column_pk", "user_pk"),
    Index(None, "user_pk"),
)
"""What was last sent to each cell of an LMS's gradebook."""
