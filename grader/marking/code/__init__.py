"""Marks functions by what they do: runs them in the sandbox, judges, diagnoses and explains.

Ways in:    marker (a submission), own_files (`check`), presence (what it answers, unrun)
Judging:    runs, answers, carrying
Explaining: diagnosis, feedback, exceptions
"""
