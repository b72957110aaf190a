"""The item's own page: where it stands, what may be done with it, and its whole history."""
