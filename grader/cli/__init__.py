"""The commands. Each reads its input, calls one use-case and shows the result."""
