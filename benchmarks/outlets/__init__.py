"""Take a local outlet's 2,000 articles from its address to sources with topics."""
