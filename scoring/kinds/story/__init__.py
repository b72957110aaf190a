"""Stories: the values that a conversation implies (CQ-Bench)."""
