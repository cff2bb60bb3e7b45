"""Everything that can be done with a course, and the only code that touches the database."""
