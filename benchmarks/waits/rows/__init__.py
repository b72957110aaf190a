"""The rows of the table of waits, one module for each subject."""
