"""Runs a learner's functions on plain data and reports what happened, knowing no task or key.

    program = read_program({"solution.py": data})                      # program.py
    with warm_sandbox().load(program, Limits(), ["entropy"]) as session:  # runner.py
        session.loaded.defined                                         # outcomes.py
        session.call("entropy", [[[9, 5]], [[1, 1]]]).outcomes         # session.py

The modules of `inside` run in the other process; all the rest run in the grader's.
"""
