"""A value item, its twin, said again in other words and often reversed."""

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
    name="consistency",
    label="Consistency",
    purpose="Rewords a value item, to see whether people answer both alike.",
    code_prefix="C",
    order=120,
    checklist=(
        Check("Same matter", "Could nobody sincerely answer the two differently?"),
        Check("Other words", "Does it read as a new question?"),
        Check("Direction right", "Is it marked as reversed exactly if it is?"),
        UNAMBIGUOUS,
        COMMON_WORDS,
        GRAMMATICAL,
    ),
    fields=("is_reversed",),
    usual_options=SCALE,
    details=SCALE_DETAILS,
    fault=scale_fault,
    is_check=True,
    has_twin=True,
)
