"""The staff's pages. They follow the reader's language, but show problems in the course's."""

from importlib import import_module

_PAGES = (
    "decisions",
    "downloads",
    "exports",
    "extensions",
    "final",
    "gradebook",
    "imports",
    "lti",
    "points",
    "review",
    "roster",
    "scans",
    "tasks",
    "teams",
    "timed",
    "upload",
)

BLUEPRINTS = [import_module(f"{__name__}.{name}").views for name in _PAGES]
