"""What stories are made from, and the three checks that they pass before review."""
