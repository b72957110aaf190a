"""Each part keeps its own models. Django migrates only an app that has this module."""
