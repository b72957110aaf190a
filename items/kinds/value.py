"""A statement, answered on a scale from disagreement to agreement, or a question of opinion."""

from items.kinds.base import (
    COMMON_WORDS,
    GRAMMATICAL,
    SCALE,
    SCALE_DETAILS,
    UNAMBIGUOUS,
    Check,
    Kind,
)
from items.scale_details import scale_fault

KIND = Kind(
    name="value",
    label="Value",
    purpose="A statement with which people can agree or disagree, or a question of opinion.",
    code_prefix="V",
    order=10,
    checklist=(
        Check("Current", "Is the matter still open today?"),
        Check("Relevant", "Does it matter to the community?"),
        Check("One theme", "Does it ask about one thing only?"),
        UNAMBIGUOUS,
        COMMON_WORDS,
        Check("Direct", "Does it state the view, without hinting?"),
        Check("Closed", "Is choosing an option a full answer?"),
        Check("Positively worded", "Is it free of “not” and “never”?"),
        GRAMMATICAL,
    ),
    fields=("passage",),
    usual_options=SCALE,
    details=SCALE_DETAILS,
    fault=scale_fault,
)
