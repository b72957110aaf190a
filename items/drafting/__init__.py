"""Have a model draft items, from sources or from the bank."""
