"""Import answers that were gathered elsewhere into a study."""
