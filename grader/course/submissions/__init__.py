"""Taking work in. Every submission goes through `submit`: parse, store, mark, result."""
