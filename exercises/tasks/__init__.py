"""The functions that students write: what each takes and returns, its cases and its starter."""
