"""The built-in kinds: each is one module with a `KIND`, and a template for each language."""
