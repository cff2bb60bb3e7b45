"""A course as a whole: creating it, checking it, backing it up and restoring it."""
