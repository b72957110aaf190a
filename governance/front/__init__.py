"""A study’s front page, and its community report."""
