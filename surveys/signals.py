"""Define the signals by which packages that keep copies of a respondent's rows hear of them."""

from django.dispatch import Signal

# Sent with `study` and `exported_id`, once the respondent's own rows are gone.
withdrawn = Signal()
# Sent with `key`, for someone whom the database lacks. A receiver that holds their rows elsewhere
# returns how many blocks they finished, and otherwise None.
sought = Signal()
