"""Size limits on imported tables, downloads and submissions. docs/lms.md states the figures."""

import zipfile
import zlib

MB = 1_000_000

TABLE_BYTES = 50 * MB
TABLE_CELLS = 3_000_000
WORKBOOK_BYTES = 150 * MB

DOWNLOAD_ENTRIES = 300_000
DOWNLOAD_BYTES = 5_000 * MB

SUBMISSION_FILES = 200
SUBMISSION_BYTES = 25 * MB
FILE_BYTES = 10 * MB
ZIP_DEPTH = 2

DOCUMENT_BYTES = 2 * MB
"""Of the markup in a sheet that was saved from a word processor."""
PDF_PAGES = 30
PDF_SECONDS = 20
PDF_MEMORY = 2_000 * MB

PATH_LENGTH = 1_000
FOLDER_DEPTH = 20

# zipfile reports damage through all of these.
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)


def spell(size: int) -> str:
    return f"{size / MB:,g} MB"
