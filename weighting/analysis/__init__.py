"""Analyse which items work, and for whom."""
