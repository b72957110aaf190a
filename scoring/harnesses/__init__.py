"""Export a dataset as a task for another evaluation harness."""
