"""Parses answers and marks them against stored keys. Plain data in and out; no database.

`job` is the entry point. It marks typed answers with `typed`, and programs with `code`.
"""
