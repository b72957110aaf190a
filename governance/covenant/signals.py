"""Define the signals by which other parts of governance hear of the covenant."""

from django.dispatch import Signal

# Sent with `covenant`, inside the transaction that publishes that version.
published = Signal()

# Sent with `covenant` before it is replaced. A receiver returns how many signatures on that
# version are in force, each of which the next version voids.
counting_signatures = Signal()
