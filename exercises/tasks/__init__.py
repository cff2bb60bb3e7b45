"""Code tasks: what to compute, and the `call`, a line of Python that runs the student's code.

What is asked:   task, calls, options, catalogue (the chapter's tasks), own_tasks (an instructor's)
Test cases:      samples (from generators or datasets), views, cases, selection, pools
Right and wrong: judge, trees, wrong_methods
For students:    statement, starter, solutions, display, self_check
For the sandbox: values (arguments and results as plain data)
"""
