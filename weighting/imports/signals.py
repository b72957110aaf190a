"""Tell the packages that keep copies of respondents' rows that a whole import must go."""

from django.dispatch import Signal

# Sent with `study` and `exported_ids`, both before and after the respondents' own rows go.
removed = Signal()
