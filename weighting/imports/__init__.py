"""Answers that were gathered elsewhere: read their files, and import them into a study."""
