"""Mark governance as an app with models, since Django migrates no app without this module.

Each part keeps its own models.
"""
