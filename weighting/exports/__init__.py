"""Respondent rows in the formats of statistics packages."""
