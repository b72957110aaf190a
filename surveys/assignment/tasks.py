"""Register the chores that end lapsed leases and refresh provisional weights."""

from studies.jobs.chores import chore
from surveys.assignment import leases, provisional_weights

chore(leases.expire_everywhere)
chore(provisional_weights.reweigh_where_due)
