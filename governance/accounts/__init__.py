"""Outsiders' accounts: signing up, a forgotten password, one's address, and deletion."""
