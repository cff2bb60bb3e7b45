"""A grader that the guard tests start as one user or another. It answers JSON, line by line."""

import json
import sys

from grader.sandbox.limits import Limits
from grader.sandbox.outcomes import Returned
from grader.sandbox.program import read_program
from grader.sandbox.runner import warm_sandbox

STUDENT = read_program({"student.py": b"def run(code): exec(code, names := {}); return names['x']"})


def main():
    sessions = {}
    for line in sys.stdin:
        code, confined, student, limits = json.loads(line)
        key = confined, student, Limits(**limits)
        if key not in sessions:
            sessions[key] = warm_sandbox(confined).load(STUDENT, key[2], ["run"])
        call = sessions[key].call("run", [[code]])
        outcome = call.failure or call.outcomes[0]
        result = (
            outcome.value if isinstance(outcome, Returned) else call.failure or outcome.type_name
        )
        print(json.dumps({"result": result, "output": call.output}), flush=True)
    for session in sessions.values():
        session.close()


if __name__ == "__main__":
    main()
