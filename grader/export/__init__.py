"""Exports a problem set as printed papers, or as a quiz for Moodle or Canvas.

On paper:   answer_boxes, statement_tables → printed (HTML) → pdf_worker (one batch), with engine,
            typesetting (formulas), pictures and page_marks (cells and codes) → pdf (the files)
In an LMS:  bank (the variants), statements (their text), responses (their marking) → moodle, qti
"""
