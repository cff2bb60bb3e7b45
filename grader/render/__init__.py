"""Problems and marks as pages: HTML with formulas and pictures, and plain text."""
