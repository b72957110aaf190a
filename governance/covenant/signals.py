"""What other parts of governance hear of the covenant."""

from django.dispatch import Signal

# Sent with `covenant`, inside the transaction that publishes that version.
published = Signal()
