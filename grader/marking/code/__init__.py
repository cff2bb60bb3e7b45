"""Marks functions by what they do: runs them in the sandbox, judges, diagnoses and explains."""
