"""Releases: fixed snapshots of a weighting run, made safe to share."""
