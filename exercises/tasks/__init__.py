"""Code tasks. A task has a meaning, which is ours, and a call, which is the instructor's.

What is asked:   task, calls, options, catalogue (the chapter's tasks), own_tasks (an instructor's)
Its cases:       samples (from generators or datasets), views, cases, selection, pools
Right and wrong: judge, trees, wrong_methods
For students:    statement, starter, solutions, display, self_check
Between Pythons: values
"""
