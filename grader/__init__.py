"""The treegrade application. docs/architecture.md maps its packages."""

__version__ = "0.2.0"
