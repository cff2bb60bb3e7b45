"""From scanned or photographed pages to what is written in their boxes. It knows no keys.

    for picture in pictures(path):          # a Picture, or a Fault
        page = place(picture)               # a Page, or a Fault
        reading = read_box(page, box)       # for each box of the page that `page.qr_text` names

Importing it needs the `scan` extra.
"""

from grader.scanning.boxes import Reading, read_box
from grader.scanning.placing import Page, is_empty, place
from grader.scanning.stack import Fault, Picture, pictures

__all__ = ["Fault", "Page", "Picture", "Reading", "is_empty", "pictures", "place", "read_box"]
