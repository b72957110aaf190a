"""Define the signals that a release was published or withdrawn.

Each is sent with `release`, inside the transaction that makes the change.
"""

from django.dispatch import Signal

published = Signal()
withdrawn = Signal()
