"""A set for somewhere else: printed papers, Moodle and Canvas.

On paper:   printed (the pages) and typesetting (their formulas) → press (one batch) → pdf
In an LMS:  bank (the variants), statements (their text), responses (their marking) → moodle, qti
"""
