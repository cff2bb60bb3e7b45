"""Code that runs in the student's process. It imports nothing that knows a task or a key."""
