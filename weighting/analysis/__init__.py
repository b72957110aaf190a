"""Item analysis: which items work, and for whom."""
