"""Ask language models, within a budget, and read their replies."""
