"""Exports a problem set as printed papers, or as a quiz for Moodle or Canvas.

On paper:   answer_boxes, statement_tables, typesetting (formulas) → printed (HTML)
            → pdf_worker (one batch), with page_marks (cells and codes) → pdf (the files)
In an LMS:  bank (the variants), statements (their text), responses (their marking) → moodle, qti
"""
