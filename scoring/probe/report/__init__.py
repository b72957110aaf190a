"""The HTML report of `civiq probe`."""
