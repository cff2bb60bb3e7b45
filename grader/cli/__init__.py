"""The commands. Each reads its input, calls one use-case and shows the result.

`main` lists them, and each is `command` in the module of its name. What they share:

Every command:     invocation, terminal
With a course:     courses, markers (where to mark), results; library (with one or without)
Quiz and practice: dialogue
"""
