"""Storage, on SQLite or PostgreSQL.

The tables:    models, columns, migrations/
Using them:    database
Keeping them:  transfer (for backups), scrubbing (after an erasure)
"""
