"""Files that come from, or go to, a learning management system or a spreadsheet.

Plain frozen values (`values`) go in and out; nothing here touches the database.

    tables        read_table, write_table, table_bytes, csv_text, is_table
    roster        read_roster
    enrolment     merge_roster
    submissions   open_download
    archives      unpack
    class_table   read_class_table, blank_class_table
    grade_files   grade_file, which chooses among gradebooks, moodle and canvas
    moodle        write_feedback_zip
"""
