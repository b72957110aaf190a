"""Access requests, from an outsider’s statement to the decision."""
