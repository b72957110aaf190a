"""Back a whole site up while it runs, and restore it, on either kind of database."""
