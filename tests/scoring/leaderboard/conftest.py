from tests.scoring.runs.site import endpoint, server, start  # noqa: F401
