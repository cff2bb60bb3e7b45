"""Reads answers and judges them against frozen keys. Plain data in and out; no database.

The way in:   job → typed, or code/
Reading:      sheet, numerals, rules → branches
Judging:      numbers, choices, trees
What is said: marks (of a part), results (of an attempt)
"""
