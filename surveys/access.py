"""Define who may do what with the survey."""

from studies.access import rule
from studies.models import Role

SEE_SURVEY = rule("see the survey", Role.LEAD, Role.FIELD, Role.RESEARCHER, Role.GOVERNANCE)
PREVIEW = rule("preview the survey", *SEE_SURVEY.roles, Role.EDITOR, Role.EXPERT)
# Field staff see faces, so they get totals only.
SEE_STRATA = rule("see counts by stratum", Role.LEAD, Role.RESEARCHER, Role.GOVERNANCE)
OPEN_SURVEY = rule("open, pause or close waves", Role.LEAD)
RECORD_ETHICS = rule("record consent and ethics approval", Role.LEAD, Role.GOVERNANCE)
DESIGN = rule("change the survey’s design", Role.LEAD, Role.RESEARCHER)
APPROVE_GROUPS = rule("approve named groups for release", Role.GOVERNANCE)
MANAGE_LINKS = rule("manage links and events", Role.LEAD, Role.FIELD)
DRAW_SAMPLE = rule("draw a sample", Role.LEAD, Role.RESEARCHER)
TRANSLATE = rule("translate the survey’s pages", Role.LEAD, Role.EDITOR)
EXCLUDE = rule("exclude respondents", Role.RESEARCHER)
EXPORT = rule("export answers", Role.RESEARCHER)
