"""What grant holders take away to ask a model themselves, and the replies that they bring."""
