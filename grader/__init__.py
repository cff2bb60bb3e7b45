"""The treegrade application: marking, sandbox, pages, courses, commands and the site.

docs/architecture.md maps the packages. Beside them:

Users' files:  decoding (bytes to text), datasets (a table of examples)
Messages:      translation, extras (how to install one)
For a kind:    checks (what it must pass, over many seeds)
"""

__version__ = "0.1.0"
