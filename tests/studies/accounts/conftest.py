from tests.governance.applicants import unhurried  # noqa: F401
from tests.studies.accounts.people import lead, namesake, received  # noqa: F401
