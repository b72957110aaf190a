"""What closing a study does to its survey."""
