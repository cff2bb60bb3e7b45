"""Every table, so that `metadata` is always whole. JSON is kept as text, as it was written."""

from db.models.building import metadata as metadata
from db.models.course import *  # noqa: F403
from db.models.lti import *  # noqa: F403
from db.models.scans import *  # noqa: F403
