"""Accounts and signing in: staff, passwords, second factors and API tokens."""
