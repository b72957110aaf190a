"""A study's home page. Each package fills it from its own `home_page.py`."""
