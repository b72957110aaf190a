"""Weighting runs made in the browser."""
