"""The web server: its processes, and what every request passes through."""
