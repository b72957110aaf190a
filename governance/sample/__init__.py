"""What the community said: the pages and charts of a release's public sample."""
