"""Dilemmas: a model's place on value axes, and how steady it is (GYROval)."""
