"""Run a language model's checkpoint in this process. It needs the extra `civiq[local]`."""
