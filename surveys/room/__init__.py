"""Show an event what its people have done together."""
