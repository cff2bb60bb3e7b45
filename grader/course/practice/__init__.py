"""Practice problems, which are never part of a grade."""
