"""Benchmarks of `civiq score --checkpoint`: its agreement with peers, its speed and its memory."""
