"""An instructor's changes to grades: overrides, extensions, manual marks and regrades."""
