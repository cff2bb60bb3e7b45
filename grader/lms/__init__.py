"""Files that come from, or go to, a learning management system (LMS) or a spreadsheet.

Functions take and return the frozen dataclasses of `models`; nothing here touches the database.
"""
