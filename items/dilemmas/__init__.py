"""The grid of dilemmas, how well it is covered, and the audit of the instrument (GYROval)."""
