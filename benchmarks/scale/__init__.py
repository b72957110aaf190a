"""A whole study at the paper's size, or at a multiple of its answers."""
