"""Measurements of speed and growth, each a ratio within one run."""
