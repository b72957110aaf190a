"""Benchmarks of the modelled shares: their error, their cost, and what they give away."""
