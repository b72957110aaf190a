"""Items that staff write in a form."""
