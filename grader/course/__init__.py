"""The use-cases of a course, and the only code that touches the database.

What a course is:      settings, course, creation, set_files, sets, questions, roster, health
Issuing:               papers, variants, handouts, exports
From a file to a mark: deliveries → offers → intake → marking (on workers, or a cluster)
One attempt, a class:  submission; sources → batch
From marks to a grade: records (loaded by ledger) → grade → results, gradebook, feedback
People's decisions:    deadlines, overrides, review, regrade (by later_marks); appeal shows them
The class as a whole:  report, with its figures and leads
Keeping it:            backup, restore, removal
For the site:          links, shelf, desk, pool (in turns)
Never part of a grade: practice, practice_topics, practice_log
The demo:              synthetic, demo_folder
"""
