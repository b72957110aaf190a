"""What civiq changes about Django's own commands."""
