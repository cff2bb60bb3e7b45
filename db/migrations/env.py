"""Runs the migrations inside the write transaction that `Database` has opened."""

from alembic import context

from db.models import metadata

# The metadata lends its naming convention to the migrations' constraints and indexes.
context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
context.run_migrations()
