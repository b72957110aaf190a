from tests.civiq.api.callers import busy  # noqa: F401
from tests.governance.applicants import ada, board, offered, unhurried  # noqa: F401
from tests.scoring.runs.site import endpoint, server, start  # noqa: F401
