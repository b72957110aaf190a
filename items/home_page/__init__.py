"""Put sources, drafts and the review on the home page."""

from items.home_page import duties, progress, suggestions

__all__ = ["duties", "progress", "suggestions"]
