"""The tables, migrations and transactions of a course, on SQLite or PostgreSQL."""
