"""Define who may do what in governance."""

from studies.access import rule
from studies.models import Role

GOVERN = rule("decide on the covenant, releases and access", Role.GOVERNANCE)
OVERSEE = rule("see access requests and grants", Role.GOVERNANCE, Role.LEAD)
PROPOSE = rule("propose a release", Role.RESEARCHER)
CHOOSE_FINDINGS = rule("choose and word findings", Role.RESEARCHER, Role.LEAD)
SEE_RELEASES = rule("see releases", Role.RESEARCHER, Role.GOVERNANCE, Role.LEAD)
HOLD_DATA = rule("download a release’s controlled files", Role.RESEARCHER, Role.GOVERNANCE)
