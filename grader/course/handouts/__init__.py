"""What leaves for students: a folder each, printed papers, or a file for an LMS."""
