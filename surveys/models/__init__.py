"""A study's survey, and what respondents told it."""

from surveys.models.design import Consent, EthicsApproval, Level, Stratum, Survey
from surveys.models.fieldwork import Link, Ticket, Wave
from surveys.models.respondents import Answer, Block, Lease, Respondent, Spare, Tombstone

__all__ = [
    "Answer",
    "Block",
    "Consent",
    "EthicsApproval",
    "Lease",
    "Level",
    "Link",
    "Respondent",
    "Spare",
    "Stratum",
    "Survey",
    "Ticket",
    "Tombstone",
    "Wave",
]
