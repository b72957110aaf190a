"""A model put to a release on the site: starting, following and reading a run."""
