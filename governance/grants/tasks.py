from governance.grants import reminders
from studies.chores import chore

chore(reminders.send_due)
