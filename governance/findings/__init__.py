"""Say what a release’s public sample shows, and let staff choose what the front page says."""
