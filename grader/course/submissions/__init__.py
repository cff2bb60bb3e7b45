"""Taking work in. `submit` is the one road for it: parse, store, mark, result."""
