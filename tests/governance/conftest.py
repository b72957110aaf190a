from tests.governance.applicants import (  # noqa: F401
    ada,
    application,
    board,
    grant,
    offered,
    pass_days,
    unhurried,
)
