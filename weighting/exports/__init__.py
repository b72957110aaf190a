"""A study's answers as files for statistics programs."""
