"""These signals tell the bank's indexes that items have changed."""

from django.dispatch import Signal

# Sent with `items`, inside the transaction that gave each a new current revision.
worded = Signal()

# Sent with `item`, inside the transaction that changed its status.
moved = Signal()
