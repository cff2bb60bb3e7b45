"""Marks code by what it does: runs it in the sandbox, judges, diagnoses and explains.

Ways in:    marker (a submission), local_check (`check`), presence (what it answers, unrun)
Judging:    runs, follow_through
Explaining: diagnosis, feedback, exceptions
"""
