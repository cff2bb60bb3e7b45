"""Files that come from, or go to, a learning management system or a spreadsheet.

Plain frozen values (`values`) go in and out; nothing here touches the database.

Any table:     tables (over spreadsheets), with its columns and times
Who is who:    roster → enrolment; directory, worksheet, mapping
Work comes in: archives → bundles (by layouts) → submissions; class_table; all within limits
Grades go out: grade_files → gradebooks, moodle, canvas
"""
