"""Read a run's respondents, targets and responses, from civiq's own files or another tool's."""
