"""The bank lists a study's items, searches them, changes many at once, and trades tables."""
