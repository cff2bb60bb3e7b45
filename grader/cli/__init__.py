"""The command line. A command reads its input, calls one use-case and prints the result.

`treegrade NAME` is the function `command` in NAME.py, and `main` lists them all. Shared code:

Every command:     invocation (--course and --lang), terminal (printing)
With a course:     courses (opening it and its sets), workers (where marking runs),
                   graded (printing a batch)
Course optional:   library (the kinds of exercise), results (printing marks)
Quiz and practice: dialogue (asking for answers)
"""
