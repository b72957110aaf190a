"""What scoring does differently for each kind of item."""
