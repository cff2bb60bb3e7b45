"""The treegrade application: marking, sandbox, pages, courses, commands and the site."""

__version__ = "0.1.0"
