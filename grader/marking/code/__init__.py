"""Marks code by running it in the sandbox, then diagnoses and explains its wrong results.

Start at `marker` for a submission, or at `local_check` for `treegrade check`.
"""
