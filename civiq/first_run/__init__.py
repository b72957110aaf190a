"""From an empty site to its first administrator, and from there to a study."""
