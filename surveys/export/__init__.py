"""A study's stored answers as the tables that `civiq weigh` reads."""
