"""Outlets: list their articles from feeds and sitemaps, match them to topics, and accept them."""
