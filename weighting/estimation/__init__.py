"""Estimate shares and their uncertainty from weights and answers."""
