"""Alembic migrations, applied on opening. A revision is the number that starts its file name."""
