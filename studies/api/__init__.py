"""What the routes of the REST API share. Each package has its own in an `api.py`."""
