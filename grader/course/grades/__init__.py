"""Grades, which are derived from stored marks whenever they are needed, and never stored."""
