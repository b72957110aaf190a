"""A graded run as a table, as JSON and as a page."""
