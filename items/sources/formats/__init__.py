"""Parse each format of source, in a process of its own that `parser_subprocess` runs."""
