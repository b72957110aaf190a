"""The covenant, releases, and who may have the full data."""
