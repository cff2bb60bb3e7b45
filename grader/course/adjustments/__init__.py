"""What an instructor decides: overrides, extensions, marks for prose, and regrades."""
