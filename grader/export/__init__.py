"""Exports a problem set as printed papers, or as a quiz for Moodle or Canvas.

On paper:   printed (HTML) and typesetting (formulas) → pdf_worker (one batch) → pdf (the files)
In an LMS:  bank (the variants), statements (their text), responses (their marking) → moodle, qti
"""
