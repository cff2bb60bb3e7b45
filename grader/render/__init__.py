"""Problems and marks as pages: HTML with formulas and pictures, and plain text.

A problem:        problems, environment (Jinja), formulas
Its own words:    markdown, images, errata; wording checks them
Its pictures:     node_diagram, plots, trees
A student's set:  paper → pages, answer_sheet, notebook, self_check
In a terminal:    terminal, terminal_formulas
`solve`:          tree_steps → solutions
The class report: report_data → report
"""
