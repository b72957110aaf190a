"""Register the chore that sends reminders."""

from governance.grants import reminders
from studies.jobs.chores import chore

chore(reminders.send_due)
