"""How packages that keep copies of respondents' rows hear that one must go."""

from django.dispatch import Signal

# Sent with `study` and `exported_id`, once the respondent's own rows are gone.
withdrawn = Signal()
# Sent with `key`, for someone whom the database lacks. A receiver that holds their rows elsewhere
# returns how many blocks they finished, and otherwise None.
sought = Signal()
