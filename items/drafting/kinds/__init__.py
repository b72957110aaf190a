"""What differs by kind of item in drafting, one module each."""
