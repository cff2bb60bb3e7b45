"""Problems and marks as pages: HTML with formulas and pictures, and plain text.

A problem:        problems, in an environment with its formulas
Its pictures:     dots, plots, trees
A student's set:  paper → pages, starters
In a terminal:    plain, plain_formulas
`solve`:          growth → solutions
The class report: findings → report
"""
