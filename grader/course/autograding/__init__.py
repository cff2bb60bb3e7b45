"""Gets stored answers marked, in this process, on workers or in the site's background."""
