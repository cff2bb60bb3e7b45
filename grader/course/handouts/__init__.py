"""What students are handed: a folder each, printed papers, or a file for an LMS."""
