"""Read and write every table that users bring or take away, and word the messages about them."""
