"""Turn replies into scores, intervals, breakdowns and comparisons."""
