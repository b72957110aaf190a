"""Grants of access, their downloads and their usage reports."""
