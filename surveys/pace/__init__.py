"""Pace by the server’s clock: rushed blocks, and coins that wait."""
