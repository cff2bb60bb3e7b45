"""The class as a whole: statistics, common mistakes, and suspected copies."""
