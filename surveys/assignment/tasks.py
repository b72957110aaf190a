from studies.jobs.chores import chore
from surveys.assignment import leases, reweighing

chore(leases.expire_everywhere)
chore(reweighing.reweigh_where_due)
