"""A release’s codebook of values, against which runs’ written answers are scored."""
