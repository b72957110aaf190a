"""Who may bring answers into a study."""

from studies.access import rule
from studies.models import Role

IMPORT = rule("import answers", Role.RESEARCHER)
