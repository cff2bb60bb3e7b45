"""Makes the digit reader's weights. Nothing here is imported to read a page."""
