"""Problem sets: their files, their deadlines and limits, and each student's variant."""
