"""Define who may do what with coins."""

from studies.access import rule
from studies.models import Role

STAFF_DESK = rule("staff the desk or the door", Role.FIELD)
SET_RULES = rule("set coin rules, rewards and stock", Role.LEAD)
READ_BOOKS = rule("read the books", Role.LEAD, Role.GOVERNANCE)
