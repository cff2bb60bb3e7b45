"""Scanned papers: from a stack of pages, through a person's check, to attempts."""
