"""The chapter as code."""
