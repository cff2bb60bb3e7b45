"""A short page for each section of the chapter, with a worked example and a picture to move."""
