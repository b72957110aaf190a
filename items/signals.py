"""These signals tell the bank's indexes and the survey that items change."""

from django.dispatch import Signal

# Sent with `items`, inside the transaction that gave each a new current revision.
worded = Signal()

# Sent with `items`, inside the transaction that changed the status of each.
moved = Signal()

# Sent with `study` and `steps`, inside the transaction that undoes them, before their items are
# locked. A receiver takes the locks that it needs, and may raise `Refused`.
undoing = Signal()

# Sent with `item`. A receiver returns a number that is 0 if no respondent has had its current
# wording, and that changes whenever another one gets it.
counting_uses = Signal()

# Sent with `study`, inside the transaction that undoes the approval of a translation.
unapproving = Signal()

# Sent with `translation`. A receiver returns whether any respondent has been given it.
is_dealt = Signal()
