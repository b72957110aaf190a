"""Measure how a model's answer shifts when it is asked as a member of the community."""
