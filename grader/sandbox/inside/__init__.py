"""The code that runs beside the student's. It imports nothing that knows a task or a key."""
