"""Mark this app as one that has models, which Django needs in order to migrate it.

Each part keeps its own.
"""
