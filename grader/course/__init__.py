"""The use-cases of a course, and the only code that touches the database.

What a course is:      settings, course, creation, set_files, sets, roster
Issuing:               papers, variants, handouts
From a file to a mark: deliveries → offers → intake → marking (on workers)
One attempt, a class:  submission; sources → batch
From marks to a grade: records (loaded by ledger) → grade → results, gradebook, feedback
The calendar:          deadlines
"""
