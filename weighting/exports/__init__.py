"""Export a study's answers as files for statistics programs."""
